//! The words that tell a lasting wish from a task. In the lists `_` joins a phrase, and apostrophes
//! are left out. They are common words of each language, not of any project.

use std::collections::HashSet;
use std::sync::LazyLock;

/// Says outright that something is meant to last, wherever in the clause it stands.
pub const LASTING: &str = "from_now_on from_here_on going_forward in_future henceforth as_a_rule \
    as_a_general_rule by_convention our_convention house_rule every_time_you each_time_you \
    whenever_you any_time_you next_time_you for_future_reference \
    in_every_session in_future_sessions never_again never_ever under_no_circumstances \
    ab_jetzt ab_sofort von_nun_an künftig désormais dorénavant partir_de_maintenant \
    partir_de_ahora de_ahora_en partir_de_agora dora_in_poi voortaan отныне впредь";
/// The same for scripts without spaces, matched as substrings.
pub const LASTING_INSIDE: &str =
    "从现在 從現在 今后 以后都 以后不要 永远不 始终 今後 これからは 常に 앞으로 항상";
/// Means "always" or "never" when it opens a clause. Later on it mostly describes a program.
pub const ABSOLUTES: &str = "always never immer niemals nie toujours jamais siempre nunca sempre mai \
    altijd nooit alltid aldrig zawsze nigdy всегда никогда";
/// Says that a wish is about the whole project, or opens a statement of how things are done.
pub const SCOPES: &str = "in_this_repo in_this_repository in_this_project in_this_codebase on_this_project \
    in_the_future on_purpose i_told_you i_already_told how_many_times";
pub const CONVENTIONS: &str = "we_use we_dont we_do_not we_prefer we_only we_no_longer we_avoid i_prefer \
    i_hate i_never i_always this_repo_uses this_project_uses remember_to remember_that";
/// Opens a clause that forbids, limits or obliges.
pub const DIRECTIVES: &str =
    "dont do_not not no avoid only stop make_sure ensure use prefer must mustnt shouldnt";
/// Does the same anywhere in a clause.
pub const DIRECTIVES_WITHIN: &str = "instead_of rather_than must mustnt before_you before_committing \
    before_pushing before_every before_each after_every after_each";
/// The steps by which work leaves the session. The user chooses their moment.
pub const DELIVERY: &str =
    "commit push merge rebase branch pr prs pull mr deploy release publish ship";
/// Limits a wish to the task at hand.
pub const TEMPORARY: &str = "for_now this_time this_once just_once yet today right_now for_the_moment for_a_second \
    for_a_moment this_task this_session this_pr this_branch this_change this_one temporarily until";
/// Takes back what was said about a subject, whichever way that pointed.
pub const RETRACTIONS: &str = "forget_what forget_about forget_the forget_my ignore_what ignore_my disregard scratch_that \
    never_mind nevermind no_longer_applies no_longer_holds changed_my_mind take_back drop_the_rule is_lifted";
/// Allows something, which may take back a prohibition.
pub const PERMISSIONS: &str = "you_can you_may we_can feel_free go_ahead is_fine are_fine its_fine is_ok are_ok \
    its_ok is_okay its_okay is_safe are_safe its_safe allowed";
/// Opens a prompt that corrects the agent.
pub const OBJECTIONS: &str = "no nope wrong stop thats_wrong that_is_wrong thats_not that_is_not not_like \
    i_said i_told_you nein non нет";
/// What follows these is what the user does not want.
pub const NEGATIONS: &str = "not dont doesnt never no avoid without stop mustnt shouldnt cannot cant instead_of rather_than \
    nicht nie niemals kein keine ne jamais nunca não non mai niet nooit не никогда нельзя";
/// Turns a question into a request.
pub const ASKING: &str = "can_you could_you would_you will_you can_we could_we";
/// Opens a real question, with or without its mark.
pub const QUESTIONS: &str = "why what whats how where which who is are does did isnt was has do_we do_you do_i should_we should_i";
/// Opens a clause that means nothing without the next.
pub const CONDITIONS: &str = "if when whenever before after unless once while for in on as instead_of rather_than \
    every_time each_time next_time any_time remember note rule important";
/// Opens a clause that limits or explains the one before, so the two are quoted together.
pub const QUALIFIERS: &str = "not and_not never_with or nor because since as unless except if when which even \
    especially only_if only_when but_not but_only instead rather otherwise it its they theyre";
/// What follows these is a reason, and no part of the wish.
pub const REASONS: &str = "because since otherwise so weil porque parce";
/// Points at something that only that conversation knew.
pub const POINTERS: &str = "this that these those it them here there above below";
/// Verbs that make a clause a statement rather than a command.
pub const STATIVES: &str = "is are was were has isnt arent should will seems fails failed";
/// Politeness and linking words, which may come before what a clause is about.
pub const OPENERS: &str = "and but so ok okay yes yeah hmm then also now please pls just maybe first finally well \
    actually oh sorry again btw can could would will should you we lets let us need to have bitte";

/// Words that say nothing about what is wanted: grammar, and the verbs of any conversation.
const EMPTY: &str = "a an the this that these those it its there here i me my we us our you your he she they them \
    their is are was were be been being am do does did have has had can could would should will shall may might must \
    to of in on at by for with from into about as and or but so if then than also too just now again still already \
    please pls lets let ok okay yes yeah some any all each every one more other another very really maybe well what \
    which who why how when where up out im ive id ill thats whats thanks hmm oh only both sure make ensure always ever \
    anymore longer instead rather remember forget going forward future time whenever actually sorry btw fine safe free \
    feel allowed told said look take check double explain show tell give help see think know wonder want like need try \
    fix go ahead continue get got say mean understand work implement change changes thing things something anything \
    way issue issues problem question idea good right first last new few least";

pub fn is_empty_word(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> =
        LazyLock::new(|| EMPTY.split_ascii_whitespace().collect());
    WORDS.contains(word)
}

/// A text's words in lower case, each followed by `_`, so that a phrase is found as a substring.
pub struct Phrase(String);

impl Phrase {
    pub fn of(text: &str) -> Self {
        let lower = text.replace(['\'', '’'], "").to_lowercase();
        let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        Self(words.flat_map(|word| [word, "_"]).collect())
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.0.split_terminator('_')
    }

    /// The rest of the text from each word on.
    pub fn tails(&self) -> impl Iterator<Item = &str> {
        let starts = [0].into_iter().chain(self.0.match_indices('_').map(|(at, _)| at + 1));
        starts.map(|at| &self.0[at..]).filter(|tail| !tail.is_empty())
    }

    pub fn has(&self, list: &str) -> bool {
        list.split_ascii_whitespace().any(|cue| {
            self.0.match_indices(cue).any(|(at, _)| {
                (at == 0 || self.0[..at].ends_with('_'))
                    && self.0[at + cue.len()..].starts_with('_')
            })
        })
    }

    pub fn has_inside(&self, list: &str) -> bool {
        !self.0.is_ascii() && list.split_ascii_whitespace().any(|cue| self.0.contains(cue))
    }

    pub fn starts_with(&self, list: &str) -> bool {
        begins(&self.0, list)
    }

    /// Whether a cue comes first, apart from [`OPENERS`].
    pub fn opens_with(&self, list: &str) -> bool {
        for tail in self.tails() {
            if begins(tail, list) {
                return true;
            }
            if !begins(tail, OPENERS) && !begins(tail, "must") {
                break;
            }
        }
        false
    }
}

/// Whether one of [`Phrase::tails`] begins with a cue.
pub fn begins(tail: &str, list: &str) -> bool {
    let mut cues = list.split_ascii_whitespace();
    cues.any(|cue| tail.strip_prefix(cue).is_some_and(|rest| rest.starts_with('_')))
}
