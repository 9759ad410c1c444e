//! All that can be asked of a lab.

use std::rc::Rc;

use rollout_lab::advice::Fix;
use rollout_lab::cluster::scene::Speck;

use super::classroom::Teach;
use super::comparing::Compare;
use super::concern::Concern;
use super::embed::Order;
use super::keeping::Keep;
use super::sharing::Share;
use super::tabs::Notice;
use super::travel::Travel;
use crate::shared::Shared;

#[derive(Clone)]
pub enum Action {
    Tick,
    TogglePlay,
    Travel(Travel),
    StopWorking,
    ToggleZoom,
    /// Shows this workload on the timeline.
    Chart(String),
    Keep(Keep),
    Share(Share),
    Compare(Compare),
    Teach(Teach),
    Order(Order),
    SetSpeed(String),
    Restart {
        is_empty: bool,
    },
    /// A button's command, for an object in this namespace.
    RunIn(String, String),
    /// Puts this tag on the example's image and applies it.
    Ship(String),
    Apply,
    Diff,
    CloseDiff,
    EditorOpened,
    File(FileAction),
    Terminal(u32, TerminalAction),
    Split,
    Inspect(Selection),
    InspectSpeck(Speck),
    ShowPanel(Panel),
    Light(Option<Shared<Concern>>),
}

#[derive(Clone)]
pub enum FileAction {
    Edit(String),
    Open(u32),
    New,
    Import(String, String),
    StartRenaming,
    Rename(String),
    Close(String),
    /// A fix, and the text that it was worked out for.
    Fix(Rc<str>, Fix),
    /// Closes the open fragment, and gives the named tab this text.
    MergeInto(String, String),
    Notify(Option<Notice>),
}

#[derive(Clone)]
pub enum TerminalAction {
    Type(String),
    Enter,
    Recall { is_older: bool },
    Complete,
    Interrupt,
    EndInput,
    Clear,
    Close,
}

#[derive(Clone, PartialEq)]
pub struct Selection {
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Panel {
    Why,
    Events,
    Inspect,
    Report,
}
