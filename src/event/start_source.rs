//! Why a conversation starts.

/// What is starting.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum StartSource {
    #[default]
    Startup,
    Compact,
    Clear,
    Resume,
    Fork,
    Subagent,
}

impl StartSource {
    /// A source that we do not know is taken for a fresh start.
    pub fn named(name: &str) -> Self {
        [Self::Compact, Self::Clear, Self::Resume, Self::Fork]
            .into_iter()
            .find(|source| source.name() == name)
            .unwrap_or_default()
    }

    pub fn name(self) -> &'static str {
        self.into()
    }
}
