//! `install.sh`, with a stand-in for cargo that hands over the binary under test.

use super::*;
use crate::sandbox::{assert_has, fixture};

const CARGO: &str = r#"echo "$*" >> "$HOME/cargo-args"
while [ "$1" != --root ]; do shift; done
cp "$BINARY" "$2/bin/hookctl""#;

fn run_script(sandbox: &Sandbox, path: &str, args: &[&str]) -> Ran {
    let mut shell = sandbox.program("/bin/sh");
    shell.arg(fixture("../install.sh")).args(args).env("PATH", path).env("BINARY", BINARY);
    feed(&mut shell, b"")
}

fn toolchain(sandbox: &Sandbox, cargo: &str) -> String {
    stand_in(sandbox, "cc", "");
    format!("{}:/usr/bin:/bin", stand_in(sandbox, "cargo", cargo).display())
}

#[test]
fn it_builds_registers_and_checks() {
    let sandbox = Sandbox::new();
    let output = run_script(&sandbox, &toolchain(&sandbox, CARGO), &[]).ok();
    assert_has(&output, &["12 events", "/.local/bin to PATH", "No faults"]);
    let binary = sandbox.home.join(".local/bin/hookctl");
    assert_eq!(commands(settings(&sandbox), "Stop"), [format!("exec {} hook", binary.display())]);
    assert!(sandbox.home.join(".local/share/man/man1/hookctl.1").exists());
}

#[test]
fn its_flags_reach_cargo_and_install() {
    let sandbox = Sandbox::new();
    let args = ["--prefix", "it's $my tools", "--semantic", "--", "--allow-notes"];
    run_script(&sandbox, &toolchain(&sandbox, CARGO), &args).ok();
    assert!(sandbox.project.join("it's $my tools/bin/hookctl").exists());
    assert_has(
        &read(sandbox.home.join("cargo-args")),
        &["--locked", "--bin hookctl-embed --features semantic"],
    );
    assert_has(&read(settings(&sandbox)), &["my tools", "hookctl note"]);
}

#[test]
fn it_names_what_is_missing_and_changes_no_settings() {
    let sandbox = Sandbox::new();
    assert_has(&run_script(&sandbox, "/nowhere", &[]).failed(1), &["cargo is missing"]);
    let bin = stand_in(&sandbox, "cargo", "exit 101");
    assert_has(&run_script(&sandbox, bin.to_str().unwrap(), &[]).failed(1), &["C compiler"]);
    let path = toolchain(&sandbox, "exit 101");
    assert_has(&run_script(&sandbox, &path, &[]).failed(1), &["the build failed"]);
    assert_has(&run_script(&sandbox, &path, &["--prefx"]).failed(64), &["Usage:", "--prefx"]);
    assert!(!settings(&sandbox).exists());
}

/// Packs the binary under test with `scripts/package.sh`, checks the archive, and unpacks it.
fn unpacked_archive(sandbox: &Sandbox) -> PathBuf {
    stand_in(sandbox, "rustc", "echo 'host: some-system'");
    let cargo = r#"mkdir -p "$CARGO_TARGET_DIR/release"; cp "$BINARY" "$CARGO_TARGET_DIR/release""#;
    let mut pack = sandbox.program(fixture("../scripts/package.sh"));
    pack.env("PATH", toolchain(sandbox, cargo)).env("BINARY", BINARY).env("GZIP", "-1");
    feed(pack.env("CARGO_TARGET_DIR", sandbox.root.join("built")), b"").ok();
    let name = format!("hookctl-v{}-some-system", env!("CARGO_PKG_VERSION"));
    sandbox.sh(&format!(
        "cd ../built/dist; sha256sum -c {name}.tar.gz.sha256 || shasum -a 256 -c {name}.tar.gz.sha256
         tar -xzf {name}.tar.gz"
    ));
    sandbox.root.join("built/dist").join(name)
}

#[test]
fn an_archive_installs_without_a_compiler_and_a_broken_one_replaces_nothing() {
    let sandbox = Sandbox::new();
    let archive = unpacked_archive(&sandbox);
    let install = |args: &[&str]| {
        let mut script = sandbox.program(archive.join("install.sh"));
        feed(script.args(args).env("PATH", "/usr/bin:/bin"), b"")
    };
    assert_has(&install(&["--semantic"]).failed(64), &["checkout"]);
    assert_has(&install(&[]).ok(), &["No faults"]);
    assert!(sandbox.home.join(".local/share/man/man1/hookctl.1").exists());

    write(archive.join("hookctl"), "for another processor");
    assert_has(&install(&[]).failed(1), &["does not run"]);
    assert_eq!(sandbox.sh("ls -A ~/.local/bin"), "hookctl\n");
    assert_has(&sandbox.sh("~/.local/bin/hookctl doctor"), &["No faults"]);
}
