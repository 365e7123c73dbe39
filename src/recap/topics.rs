//! What kind of work a session was, and what it was about.

use serde::{Deserialize, Serialize};

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum WorkType {
    ArchitectureDesign,
    Implementation,
    Troubleshooting,
    Exploration,
    Planning,
    Documentation,
    #[default]
    Discussion,
    Maintenance,
    Integration,
    Creative,
}

impl WorkType {
    pub fn name(self) -> &'static str {
        match self {
            Self::ArchitectureDesign => "architecture_design",
            Self::Implementation => "implementation",
            Self::Troubleshooting => "troubleshooting",
            Self::Exploration => "exploration",
            Self::Planning => "planning",
            Self::Documentation => "documentation",
            Self::Discussion => "discussion",
            Self::Maintenance => "maintenance",
            Self::Integration => "integration",
            Self::Creative => "creative",
        }
    }
}
