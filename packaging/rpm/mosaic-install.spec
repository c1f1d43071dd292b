# packaging/build.sh stages the payload, defines release_version, licences and libraries, and
# adds the changelog.
%global private %{_datadir}/mosaic-install
# The payload is final. In particular, the framework's scripts must keep their bytes.
%global __os_install_post %{nil}
%global _buildhost reproducible
%global clamp_mtime_to_source_date_epoch 1
%global use_source_date_epoch_as_buildtime 1

Name:           mosaic-install
Version:        %{release_version}
Release:        1
Summary:        Upgrade a framework's files without losing your own edits
License:        %{licences}
Group:          Development/Tools
Packager:       The mosaic authors
BuildArch:      noarch
AutoReqProv:    no
Requires:       python3 >= 3.11
Requires(preun): findutils
Requires(posttrans): python3 >= 3.11
Suggests:       git-core
Provides:       %{libraries}

%description
mosaic installs a framework of files into a folder and upgrades it there.
Every improvement arrives, the user's edits stay, and any run can be previewed
and undone. It comes with a framework of instructions for coding agents.

%build

%install
cp -R payload/. %{buildroot}

# Bytecode belongs to one Python version, so it is compiled where the package is installed, and
# again when python3 changes. On an upgrade, the old package's preun runs before the posttrans.
%posttrans
/usr/bin/python3 -IB -m compileall -q %{private} || :

%triggerin -- python3
/usr/bin/python3 -IB -m compileall -q %{private} || :

%preun
find %{private} -depth -path '*/__pycache__*' -delete || :

%files
%license LICENSE
%doc README.md docs examples
%{_bindir}/mosaic
%{private}
%{_mandir}/man1/mosaic*.1.gz
%{_datadir}/bash-completion
%{_datadir}/fish
%{_datadir}/zsh
