//! Puts hookctl into a host's settings and takes it out again. Only our entries ever change.

pub mod client;
pub mod command;
pub mod extras;
mod file;
pub mod hooks;
mod json;
mod plan;
pub mod sandbox;
mod target;

pub use json::JsonDocument;
pub use plan::{Extras, InstallPlan, install, uninstall};
pub use target::{InstallTarget, SettingsScope, targets};

use crate::host::Host;

/// Claude Code's settings in every scope. A file that cannot be read is `doctor`'s to report.
fn claude_settings() -> impl Iterator<Item = JsonDocument> {
    targets(Host::Claude).filter_map(|target| target.settings().ok()?.read().ok())
}

/// Whether hookctl's Claude Code plugin is enabled. The narrowest scope that names it decides.
pub fn plugin_is_on() -> bool {
    claude_settings().filter_map(|settings| extras::plugin_switch(&settings)).last() == Some(true)
}
