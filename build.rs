//! Links a release `hookctl` statically where glibc allows it.
//!
//! Each hook is a new process, and loading libraries and relocating are much of its cost. Cargo's
//! own switch needs flags that `cargo install` would not pass, and would also reach the embedding
//! companion, which must stay dynamic to look up host names.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=HOOKCTL_DYNAMIC");
    let variable = |name| env::var(name).unwrap_or_default();
    let is_wanted = variable("PROFILE") == "release"
        && variable("HOOKCTL_DYNAMIC").is_empty()
        && variable("TARGET") == variable("HOST")
        && variable("TARGET").ends_with("-linux-gnu")
        && !variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if !is_wanted {
        return;
    }
    let folder = PathBuf::from(variable("OUT_DIR"));
    match static_link_args(&folder).filter(|args| links_and_runs(&folder, args)) {
        Some(args) => {
            args.iter().for_each(|arg| println!("cargo::rustc-link-arg-bin=hookctl={arg}"))
        }
        None => println!(
            "cargo::warning=no static C library was found, so hooks will start a little slower"
        ),
    }
}

/// Rust asks for the shared libraries by name. Linker scripts of those names, found first, answer
/// with the archives.
fn static_link_args(folder: &Path) -> Option<Vec<String>> {
    let runtime = ["libc.a", "libgcc_eh.a", "libgcc.a"]
        .map(archive)
        .into_iter()
        .collect::<Option<Vec<_>>>()?
        .join(" ");
    for (name, members) in [("c", &runtime), ("gcc_s", &runtime), ("m", &archive("libm.a")?)] {
        fs::write(folder.join(format!("lib{name}.a")), format!("GROUP({members})")).ok()?;
    }
    Some(vec![format!("-L{}", folder.display()), "-static".into(), "-no-pie".into()])
}

fn archive(name: &str) -> Option<String> {
    let found = Command::new("cc").arg(format!("-print-file-name={name}")).output().ok()?;
    let path = String::from_utf8(found.stdout).ok()?.trim().to_owned();
    Path::new(&path).is_absolute().then(|| format!("\"{path}\""))
}

fn links_and_runs(folder: &Path, args: &[String]) -> bool {
    let (source, program) = (folder.join("probe.rs"), folder.join("probe"));
    let succeeds = |command: &mut Command| command.output().is_ok_and(|ran| ran.status.success());
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc
        .arg(&source)
        .arg("-o")
        .arg(&program)
        .args(args.iter().map(|arg| format!("-Clink-arg={arg}")));
    fs::write(&source, "fn main() { std::thread::spawn(|| ()).join().unwrap() }").is_ok()
        && succeeds(&mut rustc)
        && succeeds(&mut Command::new(&program))
}
