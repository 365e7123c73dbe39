//! A folder of `src/` uses only the folders before it, as docs/architecture.md lists them.

use std::fs;
use std::path::Path;

use regex_lite::Regex;

/// The first column of the page's table of folders.
fn documented_order(root: &Path) -> Vec<String> {
    let page = fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let table = page.split("\n## ").find(|section| section.starts_with("Folders")).unwrap();
    let row = Regex::new(r"(?m)^\| `(\w+)`").unwrap();
    row.captures_iter(table).map(|found| found[1].to_owned()).collect()
}

/// The code in a file or folder, without its tests, which may use any folder.
fn code_in(path: &Path) -> String {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code_in(&entry.unwrap().path())).collect();
    }
    let name = path.to_str().unwrap();
    if !name.ends_with(".rs") || name.ends_with("tests.rs") {
        return String::new();
    }
    let text = fs::read_to_string(path).unwrap();
    text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned()
}

#[test]
fn a_folder_uses_only_those_before_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let order = documented_order(root);
    let reference = Regex::new(r"crate::(\w+|\{[^;]*)").unwrap();
    for entry in fs::read_dir(root.join("src")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        if ["lib", "main", "bin", "fuzzing"].contains(&name) {
            continue;
        }
        let position = order.iter().position(|folder| folder == name);
        let later = &order[position.unwrap_or_else(|| panic!("{name} is not documented")) + 1..];
        for found in reference.captures_iter(&code_in(&path)) {
            for item in found[1].split(',') {
                let used = item.trim_matches(['{', '}', ' ', '\n']).split("::").next().unwrap();
                assert!(!later.iter().any(|folder| folder == used), "{name} uses {used}");
            }
        }
    }
}
