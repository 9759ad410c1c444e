//! The open step of a lesson or a challenge.

use rollout_lab::lesson::{Part, Question, Score, Snippet};
use rollout_lab::words::{say, say_with};
use yew::prelude::*;

use super::listing::listing;
use super::prose::filled;
use super::{score, teach};
use crate::components::revealing;
use crate::hooks::{element, find, scroll_within, use_language};
use crate::markup::{Tag, button, div, icon, span, tag};
use crate::shared::Shared;
use crate::state::classroom::{Move, Taking, Teach};
use crate::state::{Action, Dispatch};

#[derive(Properties, PartialEq)]
pub struct LessonProps {
    pub taking: Shared<Taking>,
    /// Only a challenge has one.
    pub cost: Option<Score>,
    pub has_started: bool,
    pub can_leave: bool,
    pub dispatch: Dispatch,
}

#[component]
pub fn LessonPanel(props: &LessonProps) -> Html {
    use_language();
    let (taking, body) = (&props.taking, use_node_ref());
    let (attempt, scrolled) = (&taking.attempt, body.clone());
    use_effect_with((taking.moves(), attempt.step, attempt.has_met_goals()), move |_| {
        element(&scrolled).and_then(|body| find(&body, ".latest").map(|latest| scroll_within(&body, &latest)));
    });
    let lesson = &attempt.lesson;
    let introduction = (attempt.step == 0).then(|| filled(div("introduction"), &lesson.introduction));
    let text = div("scrolls prose").key(&[&taking.name, " ", &attempt.step.to_string()].concat()).node(&body);
    let text = text.attr("tabindex", "0").maybe(introduction).child(tag("h3", "").text(&attempt.current().title));
    let head = div("head").key("head").child(tag("h2", "").text(&lesson.title)).maybe(steps(props));
    tag("section", "lesson")
        .attr("aria-label", say("Lesson"))
        .child(head)
        .child(help(props, parts(props, text)))
        .child(div("foot").key("foot").maybe(goals(taking)).child(footer(props)))
        .into()
}

fn steps(LessonProps { taking, dispatch, .. }: &LessonProps) -> Option<Tag> {
    let (all, open) = (&taking.attempt.lesson.steps, taking.attempt.step);
    let mut numbers = all.iter().enumerate().map(|(index, step)| {
        teach(if index < open { "passed" } else { "" }, &(index + 1).to_string(), dispatch, Teach::GoTo(index))
            .attr("title", &say_with("Start afresh at step {}: {}", &[&(index + 1), &step.title]))
            .attr("aria-current", if index == open { "step" } else { "false" })
    });
    (all.len() > 1).then(|| tag("nav", "row wraps").attr("aria-label", say("Steps")).children(&mut numbers))
}

fn act(props: &LessonProps, class: &str, label: &str, step: Move) -> Tag {
    teach(class, label, &props.dispatch, Teach::Move(step))
}

fn parts(props: &LessonProps, mut text: Tag) -> Tag {
    let mut snippets = 0..;
    for part in &props.taking.attempt.current().parts {
        text = match part {
            Part::Prose(prose) => filled(text, std::slice::from_ref(prose)),
            Part::Snippet(it) => text.child(snippet(props, it, snippets.next().unwrap_or_default())),
            Part::Question(it) if props.taking.awaits_prediction() => return text.child(question(props, it)),
            Part::Question(it) => text.child(question(props, it)),
        };
    }
    text.maybe(props.taking.attempt.current().question().map(|question| explanation(props, question)))
}

/// The panel scrolls to what the last move has brought or the next one needs.
fn followed(props: &LessonProps, part: Tag, is_latest: bool) -> Tag {
    if is_latest && props.taking.has_moved() { part.class("latest") } else { part }
}

fn snippet(props: &LessonProps, snippet: &Snippet, index: usize) -> Tag {
    let taking = &props.taking;
    let has_run = taking.done.snippets.contains(&index);
    let is_running = taking.job.is_some() && taking.done.snippets.last() == Some(&index);
    let is_next = matches!(taking.next_move(), Some(Move::Run(next)) if next == index);
    let label = match snippet.file {
        _ if is_running => say("Running…"),
        Some(_) => say("Apply"),
        None => say("Run"),
    };
    let run = tag("button", if is_next { "accent" } else { "" })
        .state("aria-disabled", taking.job.is_some())
        .on_click(&props.dispatch, Action::Teach(Teach::Move(Move::Run(index))))
        .child(icon(if has_run && !is_running { "pass" } else { "play" }))
        .text(label);
    let block = div("snippet")
        .flag("data-next", is_next)
        .child(
            div("row spread")
                .child(span("muted", snippet.file.as_deref().unwrap_or("$")))
                .child(revealing(run, ".stage")),
        )
        .child(listing(snippet));
    followed(props, block, is_next || is_running)
}

fn question(props: &LessonProps, question: &Question) -> Tag {
    let (prediction, is_revealed) = (props.taking.done.prediction, props.taking.has_finished_step());
    let mut choices = question.choices.iter().enumerate().map(|(index, words)| {
        let is_chosen = prediction == Some(Some(index));
        let (class, mark) = match (is_revealed, index == question.answer) {
            (true, true) => (
                "right",
                icon("pass").attr("aria-hidden", "false").attr("role", "img").attr("aria-label", say("Right answer")),
            ),
            (true, false) if is_chosen => ("wrong", icon("fail")),
            _ => ("", span("", &char::from(b'A' + (index % 26) as u8).to_string())),
        };
        act(props, class, "", Move::Predict(Some(index)))
            .state("aria-pressed", is_chosen)
            .state("aria-disabled", prediction.is_some())
            .child(tag("span", "letter").child(mark))
            .child(filled(tag("span", ""), words))
    });
    let block = div("question")
        .child(div("label").text(say("Predict")))
        .child(filled(div("prompt"), std::slice::from_ref(&question.prompt)))
        .child(div("choices").children(&mut choices));
    followed(props, block, prediction.is_none())
}

/// It comes after the commands that put the prediction to the test.
fn explanation(props: &LessonProps, question: &Question) -> Tag {
    let verdict = match props.taking.done.prediction.flatten() {
        Some(choice) if choice == question.answer => say("As you predicted."),
        Some(_) => say("Not as you predicted."),
        None => say("Here is why."),
    };
    let words = || filled(div("explanation").child(tag("b", "").text(verdict)), &question.explanation);
    div("").attr("aria-live", "polite").maybe(props.taking.has_finished_step().then(|| followed(props, words(), true)))
}

/// The hints that have been asked for, then the solution, and the buttons that ask.
fn help(props: &LessonProps, text: Tag) -> Tag {
    let (taking, step) = (&props.taking, props.taking.attempt.current());
    if taking.awaits_prediction() {
        return text;
    }
    let mut hints = step.hints.iter().take(taking.done.hints).enumerate().map(|(index, hint)| {
        let is_latest = index + 1 == taking.done.hints && !taking.done.shows_solution;
        followed(props, filled(div("tip").child(div("label").text(say("Hint"))), hint), is_latest)
    });
    let first = step.snippets().count() - step.solution.len();
    let mut snippets = step.solution.iter().zip(first..).map(|(it, index)| snippet(props, it, index));
    let solution = taking.done.shows_solution.then(|| div("solution").child(div("label").text(say("Solution"))));
    let offers = div("row wraps")
        .maybe((taking.done.hints < step.hints.len()).then(|| act(props, "", say("Show a hint"), Move::Hint)))
        .maybe(
            (!taking.done.shows_solution && !step.solution.is_empty())
                .then(|| act(props, "quiet", say("Show solution"), Move::ShowSolution)),
        );
    text.child(div("").attr("aria-live", "polite").children(&mut hints))
        .maybe(solution.map(|solution| solution.children(&mut snippets)))
        .child(offers)
}

/// They would give a prediction away, so they wait for it.
fn goals(taking: &Taking) -> Option<Tag> {
    let attempt = &taking.attempt;
    let mut goals = attempt.current().goals.iter().zip(&attempt.met).map(|(goal, &is_met)| {
        let mark = icon(if is_met { "pass" } else { "not-ready" }).attr("aria-hidden", "false").attr("role", "img");
        tag("li", "")
            .state("data-goal", is_met)
            .child(mark.attr("aria-label", if is_met { say("Met") } else { say("Not met yet") }))
            .text(&goal.label)
    });
    (!attempt.met.is_empty() && !taking.awaits_prediction())
        .then(|| tag("ul", "goals").attr("aria-label", say("Goals")).attr("aria-live", "polite").children(&mut goals))
}

fn footer(props: &LessonProps) -> Tag {
    let LessonProps { taking, dispatch, .. } = props;
    let scored = props.cost.zip(taking.attempt.lesson.settings.par);
    let (status, action) = match scored {
        Some((cost, par)) if taking.is_finished() => (
            tag("b", "row").child(score::stars(cost, par)).text(say("Fixed")),
            Some(teach("", say("Try again"), dispatch, Teach::GoTo(0))),
        ),
        Some(_) if props.has_started => (span("", ""), Some(teach("", say("Try again"), dispatch, Teach::GoTo(0)))),
        Some(_) => (
            span("muted", say("The clock is stopped.")),
            Some(button("accent", say("Start"), dispatch, Action::TogglePlay)),
        ),
        None if taking.is_finished() => (tag("b", "row").child(icon("pass")).text(say("Lesson finished")), None),
        None => {
            let is_next = matches!(taking.next_move(), Some(Move::NextStep));
            let next = act(props, if is_next { "accent" } else { "" }, say("Next step"), Move::NextStep);
            let is_open = taking.has_finished_step();
            let next = if is_open { revealing(next, ".lesson .head") } else { next };
            let place = say_with("Step {} of {}", &[&(taking.attempt.step + 1), &taking.attempt.lesson.steps.len()]);
            (span("muted", &place), Some(next.state("aria-disabled", !is_open)))
        }
    };
    let more = (taking.is_finished() && props.can_leave)
        .then(|| teach("accent", say("More lessons"), dispatch, Teach::AskForList));
    let class = if scored.is_some() || taking.is_finished() { "" } else { "onward" };
    div(class).maybe(scored.map(|(cost, par)| score::meters(cost, par))).child(
        div("row wraps")
            .child(div("").attr("role", "status").child(status))
            .child(div("row end").maybe(action).maybe(more)),
    )
}
