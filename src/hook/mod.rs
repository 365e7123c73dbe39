//! One hook call, from stdin to stdout. Whatever happens it exits 0, and prints nothing or one
//! JSON object.

mod ahead;
mod catch_up;
mod closing;
pub mod input;
pub mod payload;
mod remind;
mod respond;
pub mod statusline;

use std::ffi::OsString;

use clap::ValueEnum;

use crate::event::{Body, Refusal};
use crate::host::{self, Fields, Host, HostEvent};
use crate::project::Context;
use crate::util::{Error, Result, Time, time};
use crate::{config, record};
use input::Input;
use payload::Payload;
use respond::Response;

/// The arguments of `hookctl hook`.
#[derive(Default)]
pub struct Args {
    pub event: Option<String>,
    pub host: Host,
}

impl Args {
    /// Parses by hand, because clap would cost a quarter of a millisecond and would reject unknown
    /// arguments. Here they only cause a warning.
    pub fn parse(mut words: impl Iterator<Item = OsString>) -> Self {
        let mut next = || words.next().map(|word| word.to_string_lossy().into_owned());
        let mut args = Self::default();
        let mut unknown = Vec::new();
        while let Some(word) = next() {
            let host = if word == "--host" {
                next()
            } else {
                word.strip_prefix("--host=").map(Into::into)
            };
            match host.map(|name| Host::from_str(&name, true).map_err(|_| name)) {
                Some(Ok(host)) => args.host = host,
                Some(Err(name)) => unknown.push(format!("--host {name}")),
                None if word.starts_with('-') || args.event.is_some() => unknown.push(word),
                None => args.event = Some(word),
            }
        }
        if !unknown.is_empty() {
            let unknown = unknown.join(" ");
            tracing::warn!(
                "`hookctl hook` ignores `{unknown}`; `hookctl install` writes the right command"
            );
        }
        args
    }
}

/// Handles one hook call. `args` is not called if hooks are disabled.
pub fn main(args: impl FnOnce() -> Args) {
    std::panic::set_hook(Box::new(|panic| {
        tracing::warn!("this is a bug in hookctl, and the event may be lost: {panic}");
        std::process::exit(0);
    }));
    let time = time::now();
    // Read even when disabled: a host that writes to a closed pipe reports a failed hook.
    let input = input::read();
    if config::hooks_are_disabled() {
        return;
    }
    if let Err(error) = input.and_then(|input| handle(input, args, time)) {
        tracing::warn!("nothing was recorded: {error}");
    }
}

fn handle(input: Input, args: impl FnOnce() -> Args, time: Time) -> Result<()> {
    let loaded = Context::load_despite_errors();
    // Only now, so that the user's patterns are masked in a warning about the arguments.
    let args = &args();
    let (context, warnings) = match loaded {
        Ok(loaded) => loaded,
        Err(error) => {
            let Some(mut host_event) = translate(input, args)? else { return Ok(()) };
            Response::new(&mut host_event, Vec::new()).send_failure(&host_event, &error)?;
            return Err(error);
        }
    };
    let warn = |error| format!("part of the config is ignored: {error}");
    let warnings: Vec<String> =
        warnings.iter().map(warn).inspect(|error| tracing::warn!("{error}")).collect();
    if let Input::Late(start) = &input {
        record::lost_call(&context, args.host, input::salvage(start, "session_id").as_deref());
    }
    let Some(mut host_event) = translate(input, args)? else {
        tracing::debug!("passed over the payload of a host that is not recorded");
        return Ok(());
    };
    let mut response = Response::new(&mut host_event, warnings);
    let transcript = host_event.transcript.take();
    let recording = record::hook_event(&context, host_event, time, |location| {
        response.prepare(&context, location)
    })?;
    catch_up::run(&context, &recording, transcript.as_deref());
    response.send(&context, &recording)
}

/// Parses and translates the input. `None` for a host that is not recorded.
fn translate(input: Input, args: &Args) -> Result<Option<HostEvent>> {
    let hint = "the host should send one JSON object on stdin";
    match input {
        Input::Late(_) => Err(Error::new("the payload came too late, or never")
            .hint("`hookctl import` brings back what the host's transcripts hold")),
        Input::Whole(bytes) if bytes.trim_ascii().is_empty() => {
            Err(Error::new("stdin was empty").hint(hint))
        }
        Input::Whole(bytes) => {
            let parsed = host::parse_json::<Payload>(&bytes);
            let payload = parsed
                .map_err(|cause| Error::new(format!("stdin is not JSON: {cause}")).hint(hint))?;
            drop(bytes);
            let payload = Fields::from(payload.0);
            let host = args.host.detect(&payload);
            host.map(|host| host.translate(payload, args.event.as_deref())).transpose()
        }
        Input::Refused { reason, start } => {
            let field = |name: &str| Some((name.to_owned(), input::salvage(&start, name)?.into()));
            let names = ["session_id", "cwd", "transcript_path", "cursor_version", "timestamp"];
            let known = Fields(names.into_iter().filter_map(field).collect());
            let Some(host) = args.host.detect(&known) else { return Ok(None) };
            let host_event =
                host.translate(known, None).map_err(|_| Error::new(&reason).hint(hint))?;
            tracing::warn!("{reason}; only the refusal is recorded");
            Ok(Some(HostEvent { body: Body::InputRefused(Refusal { reason }), ..host_event }))
        }
    }
}
