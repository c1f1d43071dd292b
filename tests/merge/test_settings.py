"""Each case is a file name, then base, mine, new and the result, with `¶` for a line end."""

import pytest

from mosaic_install.errors import MosaicError
from mosaic_install.merge.three_way import merge


def merged(name, *versions):
    return merge(*(text.replace("¶", "\n").encode() + b"\n" for text in versions), name)


CLEAN = {
    "one indented line under the same line": (
        "a.conf",
        "pool a¶  mode x",
        "pool a¶  check on¶  mode x",
        "top 1¶pool a¶  mode x¶  check on",
        "top 1¶pool a¶  check on¶  mode x",
    ),
    "one stanza in two places": (
        "a.conf",
        "a 1¶z 1",
        "a 1¶z 1¶interface m¶mtu 9",
        "interface m¶mtu 9¶a 1¶z 2",
        "a 1¶z 2¶interface m¶mtu 9",
    ),
    "a last setting stays above the user's stanza": (
        "dhcpcd.conf",
        "hostname",
        "hostname¶¶interface eth0¶static routers=r",
        "hostname¶noipv6",
        "hostname¶noipv6¶¶interface eth0¶static routers=r",
    ),
    "a last setting stays above the release's stanza": (
        "mosquitto.conf",
        "user a",
        "user a¶persistence true",
        "user a¶listener 8883¶certfile c",
        "user a¶persistence true¶listener 8883¶certfile c",
    ),
    "two stanzas of one kind at the end": (
        "a.conf",
        "on a¶on b",
        "on a¶on b¶on m¶mtu 9",
        "on a¶on b¶on n¶metric 2",
        "on a¶on b¶on m¶mtu 9¶on n¶metric 2",
    ),
    "an indented line stays in its own stanza": (
        "ipsec.conf",
        "config setup¶  a=1",
        "config setup¶  a=1¶conn m¶  left=m",
        "config setup¶  a=1¶  b=1",
        "config setup¶  a=1¶  b=1¶conn m¶  left=m",
    ),
    "two settings each, and no head": (
        "httpd.conf",
        "k 1",
        "k 1¶Timeout 1¶KeepAlive On",
        "k 1¶TraceEnable Off¶LogLevel warn",
        "k 1¶Timeout 1¶KeepAlive On¶TraceEnable Off¶LogLevel warn",
    ),
    "an old setting below the user's head": (
        "mosquitto.conf",
        "#listener¶a 1¶size 1",
        "listener 1883¶a 1¶size 1",
        "#listener¶a 1¶size 2",
        "listener 1883¶a 1¶size 2",
    ),
    "pairs of lines above a changed one": (
        "a.conf",
        "Pass a¶Back a¶Pass b¶Back b¶Log 1¶Level 1",
        "Pass a¶Back a¶Log 1¶Level 1",
        "Pass a¶Back a¶Pass b¶Back b¶Log 1¶Level 2",
        "Pass a¶Back a¶Log 1¶Level 2",
    ),
    "a list with other lines in it": (
        "mime.conf",
        "Drop a¶Add a¶Drop b¶Add b¶Add c¶Add d",
        "Drop a¶Add a¶Add b¶Add c¶Add d",
        "Drop a¶Add a¶Drop b¶Add b¶Add c¶Add d¶Add e",
        "Drop a¶Add a¶Add b¶Add c¶Add d¶Add e",
    ),
    "a condition, and a rule further down": (
        "httpd.conf",
        "RewriteRule a 1¶k 1",
        "RewriteCond m 1¶RewriteRule a 1¶k 1",
        "RewriteRule a 1¶k 1¶RewriteRule n 1",
        "RewriteCond m 1¶RewriteRule a 1¶k 1¶RewriteRule n 1",
    ),
    "a condition for a rule whose pattern changes": (
        "httpd.conf",
        "RewriteCond a 1¶RewriteRule ^(.*)$ app",
        "RewriteCond m 1¶RewriteCond a 1¶RewriteRule ^(.*)$ app",
        "RewriteCond a 1¶RewriteRule ^ app",
        "RewriteCond m 1¶RewriteCond a 1¶RewriteRule ^ app",
    ),
    "an `interface` that heads nothing": (
        "ntp.conf",
        "a 1¶z 1",
        "a 1¶interface ignore wildcard¶z 1",
        "a 1¶z 1¶n 1",
        "a 1¶interface ignore wildcard¶z 1¶n 1",
    ),
    "a server's `Match` wins over a new setting": (
        "sshd_config",
        "Port 1",
        "Port 1¶Match User m¶X11Forwarding yes",
        "Port 1¶X11Forwarding no",
        "Port 1¶X11Forwarding no¶Match User m¶X11Forwarding yes",
    ),
    "an edit in a renamed stanza": (
        "a.conf",
        "on a¶mtu 1¶up 1¶on b¶mtu 2¶up 2",
        "on a¶mtu 1¶up 3¶on b¶mtu 2¶up 2",
        "on c¶mtu 1¶up 1¶on b¶mtu 2¶up 2",
        "on c¶mtu 1¶up 3¶on b¶mtu 2¶up 2",
    ),
    "a setting that the release now ships": (
        "redis.conf",
        "a 1¶save 1¶save 2",
        "a 1¶save 1¶save 2¶k yes",
        "n 1¶a 1¶k yes¶save 1¶save 2",
        "n 1¶a 1¶save 1¶save 2¶k yes",
    ),
    "one of two new settings that the release now ships": (
        "redis.conf",
        "a 1¶z 1",
        "a 1¶z 1¶m 1¶k yes",
        "a 1¶k yes¶n 1¶z 1",
        "a 1¶n 1¶z 1¶m 1¶k yes",
    ),
    "a bare option that the release now ships": (
        "my.cnf",
        "[s]¶a=1",
        "[s]¶a=1¶skip-name-resolve¶m=5",
        "[s]¶skip-name-resolve¶a=1",
        "[s]¶a=1¶skip-name-resolve¶m=5",
    ),
    "one setting in two new records": (
        "a.conf",
        "[[cpu]]¶a = 1",
        "[[ping]]¶wait = 1¶[[cpu]]¶a = 1",
        "[[cpu]]¶a = 1¶[[disk]]¶wait = 1",
        "[[ping]]¶wait = 1¶[[cpu]]¶a = 1¶[[disk]]¶wait = 1",
    ),
    "brackets in two passwords enclose nothing": (
        "a.ini",
        "p = a(b¶x = 1¶y = 1¶q = c)",
        "p = a(b¶x = 1¶m = 1¶y = 1¶q = c)",
        "p = a(b¶x = 1¶n = 1¶y = 1¶q = c)",
        "p = a(b¶x = 1¶m = 1¶n = 1¶y = 1¶q = c)",
    ),
    "neighbours": ("a.ini", "[s]¶a=1¶b=1", "[s]¶a=2¶b=1", "[s]¶a=1¶b=2", "[s]¶a=2¶b=2"),
    "a default that the release moves": (
        "db.conf",
        "#a = 1¶#b = 1¶#c = 1",
        "a = 5¶#b = 1¶#c = 1",
        "#b = 1¶#c = 1¶#a = 1",
        "#b = 1¶#c = 1¶a = 5",
    ),
    "a default that the release changes": ("a.env", "#A=1", "A=5", "#A=2¶B=1", "A=5¶B=1"),
    "removed, and only spaced anew": ("a.ini", "x=1¶y=1", "x=1", "x = 1¶y = 1", "x = 1"),
    "a value and its note": (
        "db.conf",
        "a = 1  # tries",
        "a = 2  # tries",
        "a = 1  # tries for each call",
        "a = 2  # tries for each call",
    ),
    "a file stripped of its comments": (
        "db.conf",
        "# About a.¶#a = 1¶# About b.¶#b = 1",
        "a = 5",
        "# About a.¶#a = 1¶# About b.¶#b = 2¶c = 1",
        "a = 5¶c = 1",
    ),
    "an override at the end": (
        "db.conf",
        "a = 1¶b = 1",
        "a = 1¶b = 1¶a = 5",
        "a = 2¶b = 1¶c = 1",
        "a = 2¶b = 1¶a = 5¶c = 1",
    ),
    "an override stays below what it overrides": (
        "a.conf",
        "a = 1¶x = 1¶y = 1",
        "a = 1¶a = 5¶x = 1¶y = 1",
        "x = 1¶y = 1¶a = 2",
        "x = 1¶y = 1¶a = 2¶a = 5",
    ),
    "one setting added in two places": (
        ".env.local",
        "A=1¶B=1",
        "export X=1¶A=1¶B=1",
        "A=1¶B=1¶X=1",
        "export X=1¶A=1¶B=1",
    ),
    "a quoted value of several lines": (
        ".env",
        'K="a¶B=1"¶C=1',
        'K="a¶B=1"¶C=1¶B=5',
        'K="a¶B=2"¶C=1',
        'K="a¶B=2"¶C=1¶B=5',
    ),
    "a setting stays out of the user's new section": (
        "smb.conf",
        "[global]¶  log level = 1",
        "[global]¶  log level = 1¶¶# Ours.¶[media]¶  path = /m",
        "[global]¶  log level = 1¶  server role = auto",
        "[global]¶  log level = 1¶  server role = auto¶¶# Ours.¶[media]¶  path = /m",
    ),
    "two new sections": (
        "a.ini",
        "[a]¶x = 1",
        "[a]¶x = 1¶¶; Mine.¶[m]¶x = 2",
        "[a]¶x = 1¶¶; New.¶[n]¶x = 3",
        "[a]¶x = 1¶¶; Mine.¶[m]¶x = 2¶¶; New.¶[n]¶x = 3",
    ),
    "a renamed section": (
        "my.cnf",
        "[old]¶a = 1¶b = 1",
        "[old]¶a = 2¶b = 1",
        "[new]¶a = 1¶b = 1",
        "[new]¶a = 2¶b = 1",
    ),
    "a setting stays out of the user's Match block": (
        "sshd_config",
        "UsePAM yes",
        "UsePAM yes¶Match User git¶  PermitTTY no",
        "UsePAM yes¶PrintMotd no",
        "UsePAM yes¶PrintMotd no¶Match User git¶  PermitTTY no",
    ),
    "keys that add up": (
        "a.service",
        "[Service]¶Type=exec",
        "[Service]¶Type=exec¶Environment=A=1",
        "[Service]¶Type=exec¶Environment=B=1",
        "[Service]¶Type=exec¶Environment=A=1¶Environment=B=1",
    ),
    "a key that the shipped file repeats": (
        "a.conf",
        "peer a¶peer b",
        "peer a¶peer b¶peer m",
        "peer a¶peer b¶peer n",
        "peer a¶peer b¶peer m¶peer n",
    ),
    "continued lines": (
        "a.properties",
        "skip=\\¶a,\\¶b,\\¶c",
        "skip=\\¶m,\\¶b,\\¶c",
        "skip=\\¶a,\\¶n,\\¶c",
        "skip=\\¶m,\\¶n,\\¶c",
    ),
    "a server that the user named, beside one of their own": (
        "nginx.conf",
        "server {¶listen 80;¶root /w;¶index i;¶server_name _;¶}",
        "server {¶listen 81;¶}¶server {¶listen 80;¶root /w;¶index i;¶server_name m;¶}",
        "server {¶listen 80;¶root /w;¶index i;¶server_name _;¶gzip on;¶}",
        "server {¶listen 81;¶}¶server {¶listen 80;¶root /w;¶index i;¶server_name m;¶gzip on;¶}",
    ),
    "headers by their name": (
        "nginx.conf",
        "http {¶}",
        "http {¶add_header A 1;¶}",
        "http {¶add_header B 1;¶}",
        "http {¶add_header A 1;¶add_header B 1;¶}",
    ),
    "an exception stays last": (".gitignore", "a", "a¶!keep.log", "a¶*.log", "a¶*.log¶!keep.log"),
}

CONFLICTING = {
    "one indented line under two different lines": (
        "a.conf",
        "pool a¶  mode x¶pool b¶  mode y",
        "pool a¶  mode x¶  check on¶pool b¶  mode y",
        "pool a¶  mode x¶pool b¶  mode y¶pool n¶  check on",
    ),
    "one line in two new stanzas": ("a.conf", "k 1", "on m¶mtu 9¶k 1", "k 1¶on n¶mtu 9"),
    "stanzas about redis": ("conf.d/redis.conf", "k 1", "on m¶mtu 9¶k 1", "k 1¶on n¶mtu 9"),
    "one line in a stanza and above all": ("a.conf", "k 1", "k 1¶on m¶mtu 9", "mtu 9¶k 1"),
    "one line in two old stanzas": ("a.conf", "on a¶on b", "on a¶mtu 9¶on b", "on a¶on b¶mtu 9"),
    "a new setting below a stanza that the user turned on": (
        "dhcpcd.conf",
        "hostname¶¶#interface eth0¶#static routers=r",
        "hostname¶¶interface eth0¶static routers=r",
        "hostname¶¶#interface eth0¶#static routers=r¶¶noipv6",
    ),
    "a setting that moves below the user's stanza": (
        "dhcpcd.conf",
        "noipv6¶hostname¶duid¶# The end of it all.",
        "noipv6¶hostname¶duid¶interface eth0¶static routers=r¶# The end of it all.",
        "hostname¶duid¶# The end of it all.¶noipv6",
    ),
    "a restriction, and a new grant": (
        "httpd.conf",
        "<Directory /x>¶Options None¶</Directory>",
        "<Directory /x>¶Require ip 10.0.0.1¶Options None¶</Directory>",
        "<Directory /x>¶Options None¶Require all granted¶</Directory>",
    ),
    "one folder in two spellings": (
        "httpd.conf",
        "k 1",
        "<Directory /x/>¶Require local¶</Directory>¶k 1",
        'k 1¶<Directory "/x">¶Require all granted¶</Directory>',
    ),
    "a rule between a condition and its own": (
        "httpd.conf",
        "RewriteRule a 1",
        "RewriteCond m 1¶RewriteRule a 1",
        "RewriteRule n 2¶RewriteRule a 1",
    ),
    "a rule with the same pattern between them": (
        "httpd.conf",
        "RewriteRule ^ app",
        "RewriteCond m 1¶RewriteRule ^ app",
        "RewriteRule ^ - [F]¶RewriteRule ^ app",
    ),
    "a condition whose rule goes": (
        "httpd.conf",
        "RewriteRule a 1¶RewriteRule b 2",
        "RewriteCond m 1¶RewriteRule a 1¶RewriteRule b 2",
        "RewriteRule b 2",
    ),
    "two proxies in one place": (
        "httpd.conf",
        "ProxyPass /a a¶ProxyPass /b b",
        "ProxyPass /a a¶ProxyPass /b b¶ProxyPass / m",
        "ProxyPass /a a¶ProxyPass /b b¶ProxyPass /api n",
    ),
    "two patterns in one place": (
        "nginx.conf",
        "root a;",
        "root a;¶location ~ php$ {¶fastcgi_pass m;¶}",
        "root a;¶location ~* ^/uploads {¶deny all;¶}",
    ),
    "one location in two spellings": (
        "nginx.conf",
        "root a;",
        "location /a {¶deny all;¶}¶root a;",
        "root a;¶location ^~ /a {¶root n;¶}",
    ),
    "a new setting above the user's `Host`": (
        "ssh_config",
        "Host *¶SendEnv LANG",
        "Host b¶User me¶Host *¶SendEnv LANG",
        "User git¶Host *¶SendEnv LANG",
    ),
    "a line for a stanza that goes": (
        "a.conf",
        "on a¶mtu 1¶up 1¶on b¶mtu 1¶up 1",
        "on a¶mtu 1¶up 1¶user m¶on b¶mtu 1¶up 1",
        "on b¶mtu 1¶up 2",
    ),
    "stanzas that change places while one is renamed": (
        "a.conf",
        "on a¶mtu 3¶up 1¶on b¶mtu 1¶up 1¶on c¶mtu 1¶up 1",
        "on m¶mtu 1¶up 1¶on x¶mtu 3¶up 1¶on b¶mtu 1¶up 1¶on c¶mtu 1¶up 1",
        "on c¶mtu 1¶up 1¶on b¶mtu 1¶up 1¶on a¶mtu 3¶up 1",
    ),
    "a changed record above a copy of its old lines": (
        "wg0.conf",
        "[Peer]¶Key = a¶At = a¶¶[Peer]¶Key = b¶Net = 1¶At = 1",
        "[Peer]¶Key = a¶At = m¶¶[Peer]¶Key = b¶Net = 1¶At = m¶¶[Peer]¶Key = m¶Net = 1¶At = 1",
        "[Peer]¶Key = a¶At = a¶¶[Peer]¶Key = b¶Net = 1¶At = n",
    ),
    "one head above two bodies": ("a.conf", "k 1", "k 1¶on m¶mtu 9", "on m¶metric 2¶k 1"),
    "one rule after two conditions": (
        "httpd.conf",
        "k 1",
        "RewriteCond m 1¶RewriteRule a b¶k 1",
        "k 1¶RewriteCond n 1¶RewriteRule a b",
    ),
    "one word ends two additions": ("a.conf", "k 1", "define m¶end¶k 1", "k 1¶backend n¶end"),
    "one body under two names": ("a.conf", "k 1", "m¶{¶ a 1¶}¶k 1", "k 1¶n¶{¶ a 1¶}"),
    "two block comments": ("a.conf", "k 1", "/*¶ m¶*/¶k 1", "k 1¶/*¶ n¶*/"),
    "two routes": (
        "a.network",
        "[Match]",
        "[Route]¶Metric=1¶[Match]",
        "[Match]¶[Route]¶Scope=link",
    ),
    "each side adds a record of one name": (
        "a.conf",
        "k = 1¶[s]¶j = 1",
        "k = 1¶[[host]]¶insecure = true¶[s]¶j = 1",
        "k = 1¶[s]¶j = 1¶[[host]]¶blocked = true",
    ),
    "a changed record makes way for another": (
        "a.conf",
        "[[host]]¶at = a¶[[host]]¶at = b",
        "[[host]]¶at = a¶insecure = true¶[[host]]¶at = b",
        "[[host]]¶at = b¶[[host]]¶at = c",
    ),
    "one key in two spellings": (
        "a.cnf",
        "[s]¶a=1¶b=1",
        "[s]¶Max-x=1¶a=1¶b=1",
        "[s]¶a=1¶b=1¶max_x=2",
    ),
    "one key in two cases": ("sshd_config", "A 1¶B 1", "usedns no¶A 1¶B 1", "A 1¶B 1¶UseDNS yes"),
    "appended, and then set by the release": (
        "db.conf",
        "#a = 1¶b = 1¶c = 1",
        "#a = 1¶b = 1¶c = 1¶a = 5",
        "a = 2¶b = 1¶c = 1",
    ),
    "set, and removed": ("a.ini", ";a = 1¶b = 1", "a = 2¶b = 1", "b = 1"),
    "appended, and removed": ("a.env", "#A=1¶B=1¶C=1", "#A=1¶B=1¶C=1¶A=2", "B=1¶C=1"),
    "set, and moved to another section": (
        "a.ini",
        "[a]¶x = 1¶y = 1¶;k = 1",
        "[a]¶k = 2¶x = 1¶y = 1¶;k = 1",
        "[a]¶x = 1¶y = 1¶[b]¶;k = 1",
    ),
    "changed, and commented out": ("a.conf", "a 1", "a 2", "#a 1"),
    "turned off, and renamed": ("a.conf", "x 1¶old_auth no", "x 1¶#old_auth no", "x 1¶new_auth no"),
    "a number, and its unit": ("a.ini", "; Seconds.¶t = 1", "; Seconds.¶t = 9", "; Minutes.¶t = 1"),
    "one comment rewritten twice": ("a.ini", "; Old one.¶t=1", "; My one.¶t=1", "; New one.¶t=1"),
    "one variable": (
        "a.service",
        "[Service]¶Type=exec",
        "[Service]¶Environment=A=1¶Type=exec",
        "[Service]¶Type=exec¶Environment=A=2",
    ),
    "a list that is then cleared": (
        "a.service",
        "[Service]¶Type=exec",
        "[Service]¶Environment=A=1¶Type=exec",
        "[Service]¶Type=exec¶Environment=",
    ),
    "two commands in one place": (
        "a.service",
        "[Service]¶Type=exec",
        "[Service]¶Type=exec¶ExecStartPre=a",
        "[Service]¶Type=exec¶ExecStartPre=b",
    ),
    "one location": (
        "nginx.conf",
        "server {¶a 1;¶b 1;¶}",
        "server {¶location /x { deny all; }¶a 1;¶b 1;¶}",
        "server {¶a 1;¶b 1;¶location /x {¶root /x;¶}¶}",
    ),
    "an exception in an ignored folder": (".gitignore", "a¶b", "a¶b¶!out/keep", "out/¶a¶b"),
    "spaces between quotes": ("a.env", "A='x y'", "A='x  y'", "A='z'"),
    "exported, and changed": ("a.env", "A=1", "export A=1", "A=2"),
    "a variable that is no longer set": ("a.env", "A=1¶B=1¶C=1", "A=1¶B=1¶C=1¶M=$A", "B=1¶C=1"),
    "a line that would continue another": ("a.ini", "[s]¶ x = 1", "[s]¶x = 1", "[s]¶ x = 1¶ n = 1"),
    "an attribute twice": (
        "a.xml",
        '<a¶x="1"¶y="1"¶/>',
        '<a z="1"¶x="1"¶y="1"¶/>',
        '<a¶x="1"¶y="1"¶z="2"/>',
    ),
    "an element in a comment": (
        "a.xml",
        "<r>¶<a>¶<x/>¶<y/>¶</a>¶</r>",
        "<r>¶<a>¶<x/>¶<m/>¶<y/>¶</a>¶</r>",
        "<r>¶<!--¶<a>¶<x/>¶<y/>¶</a>¶-->¶</r>",
    ),
}

OUTRANKED = {
    "an ignore list": (".gitignore", "a¶b", "!keep.log¶a¶b", "a¶b¶*.log"),
    "access rules": (
        "nginx.conf",
        "a 1;¶b 1;",
        "a 1;¶b 1;¶deny 192.0.2.1;",
        "allow all;¶a 1;¶b 1;",
    ),
    "sections that match one file": (
        ".editorconfig",
        "[*.py]¶a = 1",
        "[*.js]¶size = 2¶[*.py]¶a = 1",
        "[*.py]¶a = 1¶[*]¶size = 4",
    ),
    "hosts": (
        "ssh_config",
        "Host a¶User a",
        "Host a¶User a¶Host work¶Port 2¶User me",
        "Host *¶User git¶Host a¶User a",
    ),
}


@pytest.mark.parametrize("case", CLEAN)
def test_merges(case):
    *versions, expected = CLEAN[case]
    assert merged(*versions).marked().decode() == expected.replace("¶", "\n") + "\n"


@pytest.mark.parametrize("case", CONFLICTING | OUTRANKED)
def test_conflicts(case):
    assert merged(*(CONFLICTING | OUTRANKED)[case]).data is None


@pytest.mark.parametrize(
    ("name", "setting", "shared"),
    [
        (".gitignore", "KEY", "*.log"),
        (".env", "KEY=1", "TOKEN="),
        ("a.properties", "KEY=1", "token="),
        ("my.cnf", "KEY=1", "skip-networking"),
        ("a.conf", "KEY = 1", "mtu = 9"),
        ("sshd_config", "KEY 1", "  UseDNS no"),
        ("nginx.conf", "KEY 1;", "  gzip on;"),
    ],
)
def test_where_no_line_can_head_others_one_that_both_add_is_kept_once(name, setting, shared):
    old, ours, theirs = (setting.replace("KEY", key) for key in ("old", "mine", "new"))
    result = merged(name, old, f"{old}¶{ours}¶{shared}", f"{theirs}¶{shared}¶{old}")
    assert result.data.decode().splitlines() == [theirs, old, ours, shared]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("a.conf", 'KEY = [¶  "a",¶]'),
        ("a.conf", 'KEY = [¶"a)", # or ]¶"b"]  # done'),
        ("a.ini", "KEY = [¶  [1,¶   2],¶]"),
        ("a.conf", 'KEY = """¶text¶"""'),
        ("a.conf", 'KEY(type="a"¶port="5"¶)'),
        ("a.cfg", "define KEY {¶  use linux¶}"),
    ],
)
def test_two_new_values_that_end_alike_both_keep_their_end(name, value):
    base, ours, theirs = "x = 1¶y = 1", value.replace("KEY", "m"), value.replace("KEY", "n")
    for top in ("", "[s]¶"):
        result = merged(name, top + base, f"{top}{ours}¶{base}", f"{top}{base}¶{theirs}")
        assert result.data.decode() == f"{top}{ours}¶{base}¶{theirs}¶".replace("¶", "\n")


@pytest.mark.parametrize("block", ['Section "NAME"¶  Tap on¶EndSection¶', "if NAME¶tap on¶endif¶"])
def test_two_new_blocks_that_a_word_ends_are_both_whole(block):
    a, b, ours, theirs = (block.replace("NAME", name) for name in "abmn")
    result = merged("a.conf", a + b, ours + a + b, a + b + theirs)
    assert result.data.decode() == (ours + a + b + theirs).replace("¶", "\n") + "\n"


def test_either_choice_keeps_every_other_change():
    result = merged("a.ini", "a=1¶b=1¶c=1", "a=2¶b=2¶c=1", "a=1¶b=3¶c=3")
    assert [conflict[:3] for conflict in result.conflicts] == [("b=1\n", "b=2\n", "b=3\n")]
    assert result.pick(["mine"]) == b"a=2\nb=2\nc=3\n"
    assert result.pick(["new"]) == b"a=2\nb=3\nc=3\n"


@pytest.mark.parametrize(
    ("name", "old", "renamed"),
    [
        ("sshd_config", "ChallengeResponseAuthentication {}", "KbdInteractiveAuthentication no"),
        ("a.conf", "slave-read-only {}", "replica-read-only maybe"),
        ("a.conf", "timeout 30 {}", "deadline 30"),
    ],
)
def test_a_changed_setting_conflicts_with_the_one_that_replaces_it(name, old, renamed):
    base, mine = (f"Port 22¶{old.format(value)}¶UseDNS yes" for value in ("no", "yes"))
    result = merged(name, base, mine, f"Port 22¶{renamed}¶UseDNS yes¶Banner no")
    assert result.pick(["mine"]).decode().split("\n")[:-1] == [*mine.split("¶"), "Banner no"]


def test_a_line_set_below_the_commented_original_conflicts_together_with_it():
    result = merged("a.conf", "# Old.¶logo a¶z 1", "# Old.¶#logo a¶logo b¶z 1", "# New.¶logo c¶z 1")
    assert result.pick(["mine"]) == b"# New.\n#logo a\nlogo b\nz 1\n"
    assert result.pick(["new"]) == b"# New.\nlogo c\nz 1\n"


def test_a_key_that_the_release_clears_is_followed_to_its_new_place():
    base = "[S]¶A=1¶Environment=x¶B=1¶C=1"
    new = "[S]¶Environment=¶N=1¶B=1¶A=1¶O=1¶C=1"
    result = merged("a.service", base, base.replace("=x", "=m"), new)
    assert result.pick(["mine"]).decode().split() == new.replace("t=", "t=m").split("¶")


def test_settings_that_are_replaced_together_are_decided_apart():
    old, new = "p 1¶slave-read {}¶slave-lazy no¶z 1", "p 1¶replica-read no¶replica-lazy no¶z 1"
    result = merged("a.conf", old.format("no"), old.format("yes"), new)
    assert result.pick(["mine"]) == b"p 1\nslave-read yes\nreplica-lazy no\nz 1\n"


@pytest.mark.parametrize(
    ("name", "versions", "expected"),
    [
        (
            "a.conf",
            ("slave-read no¶slave-lazy no", "slave-read yes¶slave-lazy no", "r-lazy no¶r-read no"),
            "r-lazy no¶slave-read yes",
        ),
        (
            "a.service",
            ("[S]¶PrivateTmp=true", "[S]¶PrivateTmp=false", "[S]¶NoNewPrivileges=true"),
            "[S]¶NoNewPrivileges=true¶PrivateTmp=false",
        ),
        (
            "a.conf",
            ("slave-read no¶include a", "include a¶slave-read yes", "replica-read no¶include a"),
            "include a¶slave-read yes",
        ),
        (
            "a.service",
            ("[S]¶A=1¶Environment=x¶B=1¶C=1", "[S]¶A=1¶B=1¶C=1", "[S]¶Environment=¶B=1¶A=1¶C=1"),
            "[S]¶B=1¶A=1¶C=1",
        ),
    ],
    ids=["swapped and reordered", "unrelated", "moved by the user", "beside a move"],
)
def test_taking_the_users_side_keeps_the_other_settings(name, versions, expected):
    result = merged(name, *versions)
    picked = result.pick(["mine"] * len(result.conflicts))
    assert picked.decode().splitlines() == expected.split("¶")


@pytest.mark.parametrize(
    "regrouped",
    ["list=x¶  y, \\¶  z¶b=2", "list=x, \\¶  y¶  z¶b=2", "list=x, \\¶  y, \\¶  z, \\¶b=2"],
    ids=["cut after one line", "cut after two", "joined to the next"],
)
@pytest.mark.parametrize("regrouper", ["mine", "new"])
def test_a_side_of_a_continued_value_is_taken_whole(regrouped, regrouper):
    base, longer = "list=x, \\¶  y, \\¶  z¶b=2", "list=x, \\¶  y, \\¶  z, w¶b=2"
    sides = {"mine": longer, "new": longer, regrouper: regrouped}
    result = merged("a.properties", base, *sides.values())
    for side, text in sides.items():
        assert result.pick([side]).decode().splitlines() == text.split("¶")


def test_a_mix_of_sides_that_is_no_longer_xml_is_refused():
    result = merged(
        "a.xml", "<a>¶<x/>¶<y/>¶<z/>¶</a>", "<m>¶<x/>¶<y/>¶<z/>¶</m>", "<n>¶<x/>¶<y/>¶<z/>¶</n>"
    )
    with pytest.raises(MosaicError, match="would not parse"):
        result.pick(["mine", "new"])
