# One canary, then a quarter of the fleet, then the rest. A home whose check fails is put back as
# it was, and no further batch starts. Copy this file to adapt it.
- name: Roll out a release
  hosts: "{{ mosaic_hosts | default('mosaic') }}"
  serial: [1, 25%, 100%]
  max_fail_percentage: 0
  gather_facts: false
  vars:
    home: "{{ mosaic_home | default('~/.config/mosaic') }}"
    policy: "{{ home }}/policy/{{ mosaic_policy | basename }}"
  module_defaults:
    mosaic.fleet.mosaic_home:
      home: "{{ home }}"
      executable: "{{ mosaic_executable | default('mosaic') }}"
  tasks:
    # A failed upgrade changes nothing, so it needs no rescue.
    - name: Upgrade the home
      mosaic.fleet.mosaic_home:
        source: "{{ mosaic_source | default(omit) }}"
        ref: "{{ mosaic_ref | default(omit) }}"
        signers: "{{ mosaic_signers | default(omit) }}"
        answers: "{{ mosaic_answers | default({}) }}"
        secret_answers: "{{ mosaic_secret_answers | default({}) }}"
      register: upgrade

    - name: Place the policy and check the home
      block:
        - name: Make the policy folder
          ansible.builtin.file:
            path: "{{ policy | dirname }}"
            state: directory
          when: mosaic_policy is defined

        # The backup stays, since it may hold the user's edits. Its name ends in ~, so mosaic
        # never composes it.
        - name: Place the company's policy
          ansible.builtin.copy:
            src: "{{ mosaic_policy }}"
            dest: "{{ policy }}"
            backup: true
            follow: true
          register: placed
          when: mosaic_policy is defined

        - name: Check the home
          ansible.builtin.command:
            argv: "{{ mosaic_check | default([mosaic_executable | default('mosaic'), 'compose-contract', 'claude', '--quiet']) }}"
          environment:
            MOSAIC_HOME: "{{ home }}"
          changed_when: false
          when: not ansible_check_mode

        - name: Carry the policy into linked harness files
          mosaic.fleet.mosaic_home:
          when: placed is changed and not ansible_check_mode

      rescue:
        - name: Put the previous policy back
          ansible.builtin.copy:
            src: "{{ placed.backup_file }}"
            dest: "{{ policy }}"
            remote_src: true
            follow: true
          when: placed.backup_file is defined

        - name: Remove the policy's backup
          ansible.builtin.file:
            path: "{{ placed.backup_file }}"
            state: absent
          when: placed.backup_file is defined

        - name: Remove a policy that was not there before
          ansible.builtin.file:
            path: "{{ policy }}"
            state: absent
          when: placed is defined and placed is changed and placed.backup_file is not defined

        - name: Roll the home back
          mosaic.fleet.mosaic_home:
            state: rolled_back
            snapshot: "{{ upgrade.snapshot }}"
          when: upgrade.snapshot is not none

        - name: Stop the rollout
          ansible.builtin.fail:
            msg: "{{ ansible_failed_task.name }} failed: {{ ansible_failed_result.stderr | default('') or ansible_failed_result.msg }}"

    - name: Show what needs the home's user
      ansible.builtin.debug:
        var: upgrade.open
      when: upgrade.open | length > 0
