//! The Unix versions of the calls that differ between operating systems.

use std::ffi::OsString;
use std::fs::{DirBuilder, File, Metadata, OpenOptions};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::OFlags;

#[cfg(test)]
pub use std::os::unix::fs::symlink;
pub use std::os::unix::{fs::FileExt, process::parent_id};

/// Waits until `source` has data or reaches the end of its input. Returns false if the deadline
/// `end` comes first.
pub fn readable_by(source: &impl AsFd, end: Instant) -> io::Result<bool> {
    loop {
        let left = end.saturating_duration_since(Instant::now());
        let timeout = Timespec::try_from(left).map_err(io::Error::other)?;
        match poll(&mut [PollFd::new(source, PollFlags::IN)], Some(&timeout)) {
            Err(rustix::io::Errno::INTR) => {}
            ready => return Ok(ready? > 0),
        }
    }
}

/// Calls `attempt`, with growing pauses, until it gives a value or the deadline `end` has passed.
pub fn retry_until<T>(
    end: Instant,
    mut attempt: impl FnMut() -> io::Result<Option<T>>,
) -> io::Result<Option<T>> {
    let mut pause = Duration::from_micros(20);
    loop {
        let value = attempt()?;
        if value.is_some() || Instant::now() >= end {
            return Ok(value);
        }
        std::thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(4));
    }
}

/// Where this program is installed. Once an upgrade has replaced the running file, Linux adds a
/// mark to its path; this is the path without it.
pub fn own_path() -> Option<PathBuf> {
    let path = std::env::current_exe().ok()?;
    let replaced = path.to_str().and_then(|path| path.strip_suffix(" (deleted)"));
    Some(replaced.map_or_else(|| path.clone(), PathBuf::from))
}

pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

/// Runs a command in place of this process. It returns only if that fails.
pub fn replace_process(command: &mut std::process::Command) -> io::Error {
    std::os::unix::process::CommandExt::exec(command)
}

pub fn process_exists(pid: u32) -> bool {
    let pid = i32::try_from(pid).ok().and_then(rustix::process::Pid::from_raw);
    pid.is_some_and(|pid| rustix::process::test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
}

/// Reads once into the vector's spare capacity, without zeroing it first. The caller must reserve
/// that capacity.
pub fn read_more(source: &impl AsFd, bytes: &mut Vec<u8>) -> io::Result<usize> {
    Ok(rustix::io::retry_on_intr(|| {
        rustix::io::read(source, rustix::buffer::spare_capacity(bytes))
    })?)
}

/// Whether a path is on a network file system, where SQLite's write-ahead log is not safe.
pub fn is_on_network(path: &Path) -> bool {
    let Ok(disk) = rustix::fs::statfs(path) else { return false };
    #[cfg(target_os = "linux")]
    {
        // NFS, SMB, CIFS, SMB2, AFS twice, Ceph, Lustre, GPFS and 9P, as statfs(2) numbers them.
        const REMOTE: [u32; 10] = [
            0x6969, 0x517b, 0xff534d42, 0xfe534d42, 0x5346414f, 0x6b414653, 0xc36400, 0xbd00bd0,
            0x47504653, 0x1021997,
        ];
        REMOTE.contains(&(disk.f_type as u32))
    }
    #[cfg(not(target_os = "linux"))]
    {
        const MNT_LOCAL: u64 = 0x1000;
        u64::from(disk.f_flags) & MNT_LOCAL == 0
    }
}

pub fn is_writable(path: &Path) -> bool {
    rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_ok()
}

/// Sets up signals and the standard streams. The program skips Rust's usual start-up code, so it
/// must do this itself.
pub fn prepare_process() {
    // A closed pipe or a limit on file size must fail the write, rather than kill us.
    for signal in [libc::SIGPIPE, libc::SIGXFSZ] {
        // SAFETY: ignoring a signal installs no handler, so none of our code runs in one.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
    // Point closed standard streams at /dev/null. Otherwise the next file opened could take
    // stderr's descriptor and receive our warnings.
    for stream in [rustix::stdio::stdin(), rustix::stdio::stdout(), rustix::stdio::stderr()] {
        if rustix::io::fcntl_getfd(stream).is_err() {
            std::mem::forget(std::fs::File::options().read(true).write(true).open("/dev/null"));
        }
    }
}

/// Creates a folder that only its owner can enter, with any missing parents.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Options that create a file only its owner can read.
pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.create(true).write(true).mode(0o600);
    options
}

pub fn is_executable(path: &Path) -> bool {
    path.is_file() && rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok()
}

/// The permissions of a new file. A shared file is open to others as far as the umask allows; any
/// other is for its owner alone.
pub fn new_file_permissions(is_shared: bool) -> std::fs::Permissions {
    PermissionsExt::from_mode(if is_shared { 0o666 } else { 0o600 })
}

pub fn copy_owner(from: &Metadata, to: &File) -> io::Result<()> {
    fchown(to, Some(from.uid()), Some(from.gid()))
}

pub fn is_owned_by_us(file: &Metadata) -> bool {
    file.uid() == rustix::process::geteuid().as_raw()
}

/// Opens a file for reading, without following a symbolic link or blocking on a named pipe.
pub fn open_plain_file(path: &Path) -> io::Result<File> {
    let flags = (OFlags::NONBLOCK | OFlags::NOFOLLOW).bits().cast_signed();
    File::options().read(true).custom_flags(flags).open(path)
}

pub fn path_from_bytes(bytes: Vec<u8>) -> PathBuf {
    OsString::from_vec(bytes).into()
}
