use super::*;
use crate::event::{Change, FileChange};
use crate::recap::EventRef;
use crate::recap::WorkType::*;

fn profile(prompt: &str, paths: &[&str], used_tools: bool) -> Profile {
    let mut recap = Recap::default();
    recap.requests.add(
        EventRef::default(),
        prompt.into(),
        crate::recap::requests::Moment::Unprompted,
    );
    for path in paths {
        let file = FileChange {
            path: path.to_string(),
            change: Change::Modified,
            ..FileChange::default()
        };
        recap.files.edit(&file, EventRef::default());
    }
    Profile::of(&recap, used_tools)
}

#[test]
fn what_was_changed_decides_the_work_type() {
    for (prompt, paths, used_tools, wanted) in [
        ("Add paging to the list", ["src/list.rs"].as_slice(), true, Implementation),
        ("Add paging to the list", &[], false, Discussion),
        ("How does paging work?", &[], true, Exploration),
        ("The list crashes on page two", &["src/list.rs"], true, Troubleshooting),
        ("Fix the typo", &["README.md"], true, Documentation),
        ("Write that down", &["docs/adr/0004-queue.md"], true, ArchitectureDesign),
        ("What comes first?", &["ROADMAP.md"], true, Planning),
        ("Rename the helper", &["src/list.rs"], true, Maintenance),
        ("Newer serde please", &["Cargo.toml", "Cargo.lock"], true, Maintenance),
        ("Connect the shop to the webhooks", &["src/shop.rs"], true, Integration),
        ("A poem about rain", &["rain.txt"], true, Creative),
    ] {
        assert_eq!(profile(prompt, paths, used_tools).work_type, wanted, "{prompt}");
    }
}

#[test]
fn topics_are_the_words_that_recur() {
    let prompt = "Please add a rate limiter for uploads. It should never block the health check.";
    let profile = profile(prompt, &["src/http/RateLimiter.java"], true);
    assert_eq!(profile.topics[0], "rate-limiter");
    assert!(profile.is_about("Rate Limiter") && profile.is_about("upload"));
    assert!(
        !profile.is_about("please") && !profile.is_about("rate card") && !profile.is_about("-")
    );
}
