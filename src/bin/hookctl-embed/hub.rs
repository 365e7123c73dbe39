//! Getting a model from Hugging Face, or from what its other clients have already downloaded.

use std::env;
use std::fs::{self, DirBuilder};
use std::io::{self, Read};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use tempfile::NamedTempFile;
use ureq::Agent;
use ureq::config::RedirectAuthHeaders;
use ureq::tls::{RootCerts, TlsConfig};

use crate::Failure;
use crate::model::{CONFIG, POOLING, TOKENIZER, WEIGHTS};

const DEFAULT_ENDPOINT: &str = "https://huggingface.co";
const DEFAULT_TIMEOUT_SECONDS: u32 = 10;
/// The limit for one file: long enough for a slow connection, but a stalled download still ends.
const FILE_TIMEOUT: Duration = Duration::from_secs(3600);
const OR_FOLDER: &str =
    "try again online, or set `model` under [semantic] in the config to a folder";
const CHECK_NAME: &str = "`model` under [semantic] in the config must be OWNER/NAME of a model with \
    safetensors weights (a private one needs `hf auth login` or HF_TOKEN), or a folder's absolute path";

/// The folder that holds the model, downloading it first if need be.
pub fn fetch(name: &str, downloads: &Path) -> Result<PathBuf, Failure> {
    let is_word = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    if !name.splitn(2, '/').all(is_word) {
        return Err(Failure::new(format!("{name:?} is not a model's name"), CHECK_NAME));
    }
    let flat_name = name.replace('/', "--");
    let own = downloads.join(&flat_name);
    let is_whole = |folder: &&PathBuf| {
        [CONFIG, TOKENIZER, WEIGHTS].iter().all(|file| folder.join(file).is_file())
    };
    let known = [Some(own.clone()), shared_snapshot(&flat_name)];
    if let Some(folder) = known.iter().flatten().find(is_whole) {
        return Ok(folder.clone());
    }
    if is_on("HF_HUB_OFFLINE") {
        let error =
            format!("{name} is not downloaded yet, or not all of it, and HF_HUB_OFFLINE is set");
        return Err(Failure::new(error, OR_FOLDER));
    }
    let agent = agent();
    // The weights come last, so a folder that has them has everything.
    for file in [CONFIG, POOLING, TOKENIZER, WEIGHTS] {
        download(&agent, name, file, &own)?;
    }
    Ok(own)
}

fn download(agent: &Agent, name: &str, file: &str, folder: &Path) -> Result<(), Failure> {
    let endpoint = variable("HF_ENDPOINT").unwrap_or(DEFAULT_ENDPOINT.into());
    let url = format!("{}/{name}/resolve/main/{file}", endpoint.trim_end_matches('/'));
    let mut request = agent.get(&url);
    if let Some(token) = token() {
        request = request.header("Authorization", format!("Bearer {}", token.trim()));
    }
    let body = match request.call() {
        Ok(response) => response.into_body(),
        Err(ureq::Error::StatusCode(404)) if file == POOLING => return Ok(()),
        Err(cause) => {
            let is_refusal = matches!(cause, ureq::Error::StatusCode(401 | 403 | 404));
            let hint = if is_refusal { CHECK_NAME } else { OR_FOLDER };
            return Err(Failure::new(format!("cannot download {url}: {cause}"), hint));
        }
    };
    let bar = progress(format!("Downloading {name}"), body.content_length());
    let path = folder.join(file);
    let saved = save(bar.wrap_read(body.into_reader()), &path);
    bar.finish_and_clear();
    saved.map_err(|cause| {
        Failure::new(format!("cannot download {url} to {}: {cause}", path.display()), OR_FOLDER)
    })
}

/// Writes to an unnamed file and names it only when it is complete, so that an interrupted download
/// leaves nothing behind.
fn save(mut body: impl Read, path: &Path) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let mut nameless = tempfile::tempfile_in(folder)?;
    io::copy(&mut body, &mut nameless)?;
    io::Seek::rewind(&mut nameless)?;
    let mut named = NamedTempFile::new_in(folder)?;
    io::copy(&mut nameless, named.as_file_mut())?;
    named.as_file().sync_all()?;
    named.persist(path)?;
    Ok(())
}

fn agent() -> Agent {
    let seconds = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|text| text.parse().ok());
    let timeout = Some(Duration::from_secs(seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS).into()));
    // Deprecated for having no post-quantum key exchange; its successor takes minutes to build.
    #[allow(deprecated)]
    let provider = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(provider.into())
        .root_certs(RootCerts::PlatformVerifier);
    Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("hookctl/", env!("CARGO_PKG_VERSION")))
        .redirect_auth_headers(RedirectAuthHeaders::SameHost)
        .timeout_resolve(timeout)
        .timeout_connect(timeout)
        .timeout_recv_response(timeout)
        .timeout_recv_body(Some(FILE_TIMEOUT))
        .build()
        .into()
}

fn progress(message: String, bytes: Option<u64>) -> ProgressBar {
    if is_on("HF_HUB_DISABLE_PROGRESS_BARS") {
        return ProgressBar::hidden();
    }
    let (bar, template) = match bytes {
        Some(bytes) => (ProgressBar::new(bytes), "{msg} {wide_bar} {bytes}/{total_bytes} {eta}"),
        None => (ProgressBar::no_length(), "{msg} {bytes}"),
    };
    let style = ProgressStyle::with_template(template);
    bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())).with_message(message)
}

/// The model's main branch in the cache that Hugging Face's own clients keep. It is only read.
fn shared_snapshot(flat_name: &str) -> Option<PathBuf> {
    let cache =
        variable("HF_HUB_CACHE").map(PathBuf::from).or_else(|| Some(hub_home()?.join("hub")))?;
    let model = cache.join(format!("models--{flat_name}"));
    let commit = fs::read_to_string(model.join("refs/main")).ok()?;
    let folder = |kind: &str| model.join(kind).join(commit.trim());
    // The cache holds only the files that were asked for, and notes those that the hub lacks.
    // Without either, how the model pools its vectors is unknown.
    let knows_pooling =
        ["snapshots", ".no_exist"].iter().any(|kind| folder(kind).join(POOLING).exists());
    knows_pooling.then(|| folder("snapshots"))
}

/// The user's token: from the environment, or else from the file that a login writes.
fn token() -> Option<String> {
    variable("HF_TOKEN").or_else(|| {
        let file = variable("HF_TOKEN_PATH").map(PathBuf::from);
        let file = file.or_else(|| Some(hub_home()?.join("token")))?;
        let token = fs::read_to_string(file).ok().filter(|token| !token.trim().is_empty());
        token.filter(|_| !is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN"))
    })
}

fn hub_home() -> Option<PathBuf> {
    let below = |name, path| Some(Path::new(&variable(name)?).join(path));
    below("HF_HOME", "")
        .or_else(|| below("XDG_CACHE_HOME", "huggingface"))
        .or_else(|| below("HOME", ".cache/huggingface"))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn is_on(name: &str) -> bool {
    variable(name).is_some_and(|value| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase()))
}
