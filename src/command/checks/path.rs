//! Path operations on strings, with no file system access. The empty path is the base folder.

/// Joins `path` to `folder`, resolving `.` and `..` where possible.
pub fn join(folder: &str, path: &str) -> String {
    let folder = if path.starts_with(['/', '~', '$']) { "" } else { folder };
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            part => parts.push(part),
        }
    }
    let absolute = folder.starts_with('/') || path.starts_with('/');
    format!("{}{}", if absolute { "/" } else { "" }, parts.join("/"))
}

/// `path` relative to `folder`, or `None` if it is outside that folder.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    if folder.is_empty() {
        return (!path.starts_with(['/', '~', '$']) && !path.starts_with("..")).then_some(path);
    }
    let rest = path.strip_prefix(folder)?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
