//! Checks the open tab against the cluster, once typing pauses.

use std::rc::Rc;

use gloo_timers::callback::Timeout;
use rollout_lab::advice::{self, Appraisal, Appraiser, Diagnostic};
use rollout_lab::words::Language;
use yew::prelude::*;

use crate::components::EditorProps;
use crate::state::Engine;
use crate::state::tabs::Tabs;

const PAUSE_MILLISECONDS: u32 = 200;

#[derive(Default)]
pub struct Review {
    /// The open tab as it was checked. Positions are in `shown`, which has CodeMirror's line ends.
    pub source: Rc<str>,
    pub shown: Rc<str>,
    checks: (Option<u32>, Language),
    pub diagnostics: Vec<Diagnostic>,
    /// The Deployments that Apply would roll.
    pub rollouts: Vec<String>,
    /// If the text is a fragment: a tab that it fits into, and that tab's text with it merged.
    pub merge: Option<(String, String)>,
}

/// The latest review, which trails the text while the user types.
#[hook]
pub fn use_review(props: &EditorProps) -> UseStateHandle<Review> {
    let review = use_state(Review::default);
    let appraiser = use_mut_ref(Appraiser::default);
    let checks = (props.checks, Language::current());
    let is_stale = props.checks.is_some() && (review.source != props.tabs.open().text || review.checks != checks);
    let (setter, engine, tabs) = (review.setter(), props.engine.clone(), props.tabs.clone());
    let refresh = move || {
        let review = check(&mut appraiser.borrow_mut(), &engine, &tabs, checks);
        setter.set(review);
    };
    *use_mut_ref(|| None).borrow_mut() = is_stale.then(|| Timeout::new(PAUSE_MILLISECONDS, refresh));
    review
}

fn check(appraiser: &mut Appraiser, engine: &Engine, tabs: &Tabs, checks: (Option<u32>, Language)) -> Review {
    checks.1.speak();
    let (session, open) = (engine.borrow(), tabs.open());
    let text = open.text.replace("\r\n", "\n");
    let Appraisal { diagnostics, rollouts } = appraiser.appraise(&text, session.cluster(), session.namespace());
    let is_fragment = diagnostics.iter().any(|diagnostic| diagnostic.is_fragment);
    let mut others = tabs.all.iter().rev().filter(|tab| is_fragment && tab.id != open.id);
    Review {
        merge: others.find_map(|tab| Some((tab.name.clone(), advice::merge_fragment(&text, &tab.text)?))),
        rollouts,
        source: open.text.clone(),
        shown: text.into(),
        checks,
        diagnostics,
    }
}
