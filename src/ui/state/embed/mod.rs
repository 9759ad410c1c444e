//! A lab inside someone's page: its options, the orders of the element's API, and what the element is told.

mod blocks;
mod content;
mod rescue;
mod scripts;

use rollout_lab::manifest::time::{SECOND, Time};
use rollout_lab::session::Session;
use rollout_lab::words::say_with;

use super::clock::{SPEEDS, read_time};
use super::panels::Panels;
use super::{Action, FileAction, State};
use crate::shared::Shared;
use blocks::Block;
use content::{Content, Repeat};
pub use rescue::Rescued;
use scripts::Script;

#[derive(Clone)]
pub enum Order {
    /// Blocks to run, and the number of the call that waits for them.
    Run(u32, Shared<Vec<Block>>),
    Play(bool),
    Seek(Time),
    Reset,
    Sleep(bool),
    KeepSession,
}

impl Order {
    pub fn read(verb: &str, number: f64, blocks: Vec<String>) -> Option<Self> {
        Some(match verb {
            "run" => Order::Run(number as u32, Shared::new(Block::list(&blocks))),
            "play" | "pause" => Order::Play(verb == "play"),
            "seek" => Order::Seek((number * SECOND as f64).round() as Time),
            "reset" => Order::Reset,
            "sleep" | "wake" => Order::Sleep(verb == "sleep"),
            "keep" => Order::KeepSession,
            _ => return None,
        })
    }
}

#[derive(Clone, Default)]
pub struct Embed {
    /// The lab is part of a page that is not its own.
    pub is_guest: bool,
    pub is_readonly: bool,
    pub content: Option<Shared<Content>>,
    start: Option<Time>,
    /// Until the reader takes over.
    repeat: Option<Repeat>,
    scripts: Vec<Script>,
}

impl Embed {
    pub fn has_blocks(&self) -> bool {
        matches!(self.content.as_deref(), Some(Content::Blocks(_)))
    }

    pub(super) fn allows(&self, action: &Action) -> bool {
        !self.is_readonly
            || match action {
                Action::File(action) => matches!(action, FileAction::Open(_)),
                Action::RunIn(..) | Action::Ship(_) | Action::Apply | Action::Diff | Action::Terminal(..) => false,
                _ => true,
            }
    }

    /// A loop would take away what the reader is doing.
    pub(super) fn notice(&mut self, action: &Action) {
        let only_watches = match action {
            Action::Order(order) => !matches!(order, Order::Run(..)),
            Action::Tick | Action::TogglePlay | Action::SetSpeed(_) | Action::EditorOpened => true,
            Action::Light(_) | Action::Keep(_) | Action::Travel(_) | Action::Restart { .. } => true,
            _ => false,
        };
        self.repeat = self.repeat.filter(|_| only_watches);
    }
}

impl State {
    /// Takes every option that it can read. The error is about the first that it cannot.
    pub(super) fn read_options(&mut self) -> Result<(), String> {
        let host = self.host.clone();
        let time = |name: &str, text: &str| read_time(text).ok_or_else(|| refusal(name, text, "90, 1:30"));
        self.embed.is_guest = host.option("standalone").is_none();
        self.embed.is_readonly = host.option("readonly").is_some();
        let content = Content::of(&host.bridge()).map(|content| self.embed.content = content.map(Shared::new));
        self.is_empty &= self.embed.content.is_none();
        let panels = host.option("panels").map(|names| Panels::named(&names).map(|panels| self.panels = panels));
        let start = host.option("start").map(|text| time("start", &text).map(|time| self.embed.start = Some(time)));
        let repeat = host.option("loop").map(|text| {
            let repeat = if text.is_empty() { Repeat::AtEnd } else { Repeat::At(time("loop", &text)?) };
            self.embed.repeat = Some(repeat);
            Ok(())
        });
        let speed = host.option("speed").inspect(|name| self.clock.set_speed(name));
        let speed = speed.filter(|name| SPEEDS.iter().all(|speed| speed.0 != name));
        let speed = speed.map(|name| Err(refusal("speed", &name, &SPEEDS.map(|speed| speed.0).join(", "))));
        let seed = host.option("seed").filter(|seed| seed.parse::<u64>().is_err());
        let seed = seed.map(|seed| Err(refusal("seed", &seed, "1, 42")));
        [Some(content), panels, start, repeat, speed, seed].into_iter().flatten().collect()
    }

    pub(super) fn obey(&mut self, order: Order, session: &mut Session) {
        match order {
            Order::Run(call, blocks) => self.queue_script(Some(call), blocks::steps(&blocks, false)),
            Order::Play(is_playing) => self.clock.is_playing = is_playing,
            Order::Seek(time) => self.go_to(time, session),
            Order::Reset => self.act(Action::Restart { is_empty: self.is_empty }, session),
            Order::Sleep(is_asleep) => self.clock.is_asleep = is_asleep,
            Order::KeepSession => self.keep_session(session),
        }
    }

    pub(super) fn report(&self, session: &Session) {
        let is_opening = self.keeping.opening.is_some() || self.classroom.is_waiting();
        let is_busy = is_opening || self.working.is_some() || !self.waiting.is_empty();
        self.host.bridge().set_busy(is_busy);
        if !is_busy {
            let (seconds, revision) = (session.now() as f64 / SECOND as f64, session.cluster().revision());
            self.host.bridge().report(seconds, self.clock.is_playing, revision as u32, session.log().len());
        }
    }
}

fn refusal(name: &str, value: &str, examples: &str) -> String {
    say_with("The option {} cannot be “{}”. It takes values such as {}.", &[&name, &value, &examples])
}
