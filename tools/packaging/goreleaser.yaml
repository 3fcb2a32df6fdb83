# Run by make dist, which sets VERSION.
version: 2
project_name: guardian
dist: dist

snapshot:
  version_template: "{{ .Env.VERSION }}"

before:
  hooks:
    - env CGO_ENABLED=0 go run -trimpath ./tools/packaging/manual bin/manual {{ .Version }}

builds:
  - main: ./cmd/guardian
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X guardian/internal/cli.packaged=v{{ .Version }}"]
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]

archives:
  - formats: [tar.gz]
    format_overrides: [{goos: windows, formats: [zip]}]
    builds_info: &root {owner: root, group: root}
    files:
      - {src: LICENSE, info: *root}
      - {src: README.md, info: *root}
      - {src: docs/install.md, info: *root}
      - {src: bin/manual/guardian.1.gz, dst: man, strip_parent: true, info: *root}
      - {src: bin/manual/completions/*, dst: completions, strip_parent: true, info: *root}

checksum:
  name_template: checksums.txt

nfpms:
  - formats: [deb, rpm]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: The Guardian authors
    license: MIT
    section: admin
    priority: optional
    description: |-
      Server health verdicts and gated fixes for AI assistants
      Guardian reads procfs, systemd, the journal and Docker, says what is wrong,
      and lets an assistant fix it only as a policy allows, with an audit log.
    dependencies: [systemd, dbus, util-linux]
    overrides:
      deb: {recommends: [polkitd]}
      rpm: {recommends: [polkit]}
    scripts:
      postinstall: tools/packaging/scripts/postinstall
      preremove: tools/packaging/scripts/preremove
      postremove: tools/packaging/scripts/postremove
    contents:
      - {src: tools/packaging/files/guardianctl, dst: /usr/bin/guardianctl, file_info: {mode: 0755}}
      - {src: tools/packaging/files/guardian.service, dst: /usr/lib/systemd/system/guardian.service, file_info: &readable {mode: 0644}}
      - {src: tools/packaging/files/guardian-root@.service, dst: /usr/lib/systemd/system/guardian-root@.service, file_info: *readable}
      - {src: tools/packaging/files/sysusers.conf, dst: /usr/lib/sysusers.d/guardian.conf, file_info: *readable}
      - {dst: /etc/guardian, type: dir, file_info: {mode: 0755}}
      - {src: tools/packaging/files/config.yaml, dst: /etc/guardian/config.yaml, type: config|noreplace, file_info: *readable}
      - {src: tools/packaging/files/environment, dst: /etc/guardian/environment, type: config|noreplace, file_info: {mode: 0600}}
      - {src: bin/manual/guardian.1.gz, dst: /usr/share/man/man1/guardian.1.gz, file_info: *readable}
      - {src: guardian.1.gz, dst: /usr/share/man/man1/guardianctl.1.gz, type: symlink}
      - {src: bin/manual/completions/guardian.bash, dst: /usr/share/bash-completion/completions/guardian, file_info: *readable}
      - {src: bin/manual/completions/guardian.fish, dst: /usr/share/fish/vendor_completions.d/guardian.fish, file_info: *readable}
      - {src: bin/manual/completions/guardian.zsh, dst: /usr/share/zsh/vendor-completions/_guardian, packager: deb, file_info: *readable}
      - {src: bin/manual/completions/guardian.zsh, dst: /usr/share/zsh/site-functions/_guardian, packager: rpm, file_info: *readable}
      - {src: docs/install.md, dst: /usr/share/doc/guardian/install.md, file_info: *readable}
      - {src: docs/fixes.md, dst: /usr/share/doc/guardian/fixes.md, file_info: *readable}
      - {src: LICENSE, dst: /usr/share/doc/guardian/copyright, packager: deb, file_info: *readable}
      - {src: LICENSE, dst: /usr/share/licenses/guardian/LICENSE, packager: rpm, type: license, file_info: *readable}
