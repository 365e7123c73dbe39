//! The class of each field in an event's `data`, which decides how it is redacted, capped and
//! forgotten. Stored events are walked as JSON, so a class is looked up by key alone.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FieldClass {
    /// An enum's name, an id or a digest. It is never redacted or forgotten, as that would break
    /// its event.
    Tag,
    /// JSON in a shape that the host or a tool chose, where even the keys are text.
    Foreign,
    /// What a person or the agent wrote. It has the largest cap.
    Words,
    /// A command or a short report.
    Medium,
    /// Any other text, such as a path or a tool's output. It has the smallest cap.
    Short,
}

/// Each row names the type that owns a field, so that the test notices a new field even if another
/// type already has one of that name.
macro_rules! classes {
    ($($class:ident: $($owner:ident.$key:ident)*;)*) => {
        impl FieldClass {
            /// A key that only a later version knows is treated as text.
            #[allow(unreachable_patterns, reason = "several types have the same key")]
            pub fn of(key: &str) -> Self {
                match key {
                    $($(stringify!($key) => Self::$class,)*)*
                    _ => Self::Short,
                }
            }
        }

        #[cfg(test)]
        const ROWS: &[(&str, &str, FieldClass)] =
            &[$($((stringify!($owner), stringify!($key), FieldClass::$class),)*)*];
    };
}

classes! {
    Tag: Action.action TaskChange.status FileChange.change FileChange.before FileChange.after
        Note.kind Note.author Resolution.note_id Resolution.author Handoff.author Commit.sha
        ProjectLink.place_id ProjectLink.joins Place.root_commit ForgetOrder.place_ids
        ForgetOrder.session_ids HashedPhrase.salt HashedPhrase.digest Withdrawal.event_id
        Withdrawal.prompt_id Note.source_event;
    Foreign: Draft.raw Action.input;
    Words: Prompt.prompt Remark.text Notice.text Note.text Action.plan Answer.answer
        TurnEnd.message TurnFailure.message Handoff.message Handoff.summary Compaction.summary
        SessionSummary.summary AgentRemark.text Delegation.text Delegate.text;
    Medium: Command.command Compaction.instructions Delegate.instructions Delegate.result
        Delegation.result Note.why;
    Short: Start.source Start.continues Start.branch End.reason SessionLink.continues
        Remark.occasion Notice.task_id TurnEnd.running TurnEnd.branch TurnFailure.error
        Compaction.trigger Delegation.parent_session Delegation.subagent_type
        Delegation.task_description Delegation.tool_use_id Note.alternatives Note.files
        Handoff.completed Handoff.open SessionSummary.source_id SessionSummary.completed
        SessionSummary.open SessionSummary.files SessionSummary.work_type SessionSummary.topics
        SessionSummary.keywords OtherHook.event
        Refusal.reason Place.machine Place.path Place.repository Place.remote ToolCall.tool
        ToolCall.tool_use_id ToolCall.error Action.path Action.task_id Action.output
        Command.description Command.folder Command.output Command.background_id CheckRun.runner
        CheckRun.rerun CheckRun.failures CheckRun.suites CheckRun.seen CheckRun.script
        Commit.subject FileChange.path TaskChange.task_id TaskChange.subject Answer.question
        Delegate.subagent_type Delegate.task_description Delegate.subagent_id Delegate.worktree
        Delegate.branch Command.hidden_failure Command.output_file Withdrawal.reason
        SessionTitle.title;
}

#[cfg(test)]
mod tests;
