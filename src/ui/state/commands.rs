//! Runs what is typed and what buttons stand for, and hands each job's output to its terminal.

use rollout_lab::commands::kubectl::EDIT_FILE_PREFIX;
use rollout_lab::session::{JobId, Printed, Session};
use rollout_lab::shell::{is_incomplete, quote};

use super::terminal::{Terminal, Voice};
use super::{State, TerminalAction, example, offers};
use crate::shared::Shared;

/// Buttons have a shell of their own, so that they work while a typed command blocks.
const BUTTON_SHELL: u32 = 0;
/// A higher status means that it was interrupted.
const DIFF_FAILED: i32 = 2;
const HISTORY_LINES: usize = 200;

impl State {
    pub(super) fn press_in(&mut self, namespace: &str, command: &str, session: &mut Session) {
        let is_current = namespace == session.namespace();
        self.press(&if is_current { command.into() } else { [command, " -n ", namespace].concat() }, session);
    }

    pub(super) fn press(&mut self, command: &str, session: &mut Session) -> JobId {
        self.remember(command);
        let idle = self.terminals.iter().position(|terminal| terminal.job.is_none()).unwrap_or(0);
        let job = self.launch(idle, BUTTON_SHELL, command, session);
        self.terminals[idle].edit().button_jobs.push(job);
        job
    }

    pub(super) fn ship(&mut self, tag: &str, session: &mut Session) {
        match self.tabs.named(example::FILE).and_then(|tab| example::with_tag(&tab.text, tag)) {
            Some(text) => {
                self.tabs.edit().write(example::FILE, &text);
                self.apply(session);
            }
            None => _ = self.press(&["kubectl set image deployment/web '*=demo:", tag, "'"].concat(), session),
        }
    }

    pub(super) fn apply(&mut self, session: &mut Session) {
        self.diff = None;
        // `kubectl edit` has named its file, and waits for Enter.
        let name = &self.tabs.open().name;
        let is_editing = |terminal: &Terminal| {
            terminal.wants_input
                && name.starts_with(EDIT_FILE_PREFIX)
                && terminal.blocks.iter().any(|block| block.text.contains(name))
        };
        match self.terminals.iter_mut().find(|terminal| is_editing(terminal)) {
            Some(terminal) => terminal.edit().queue.push(String::new()),
            None => _ = self.press(&self.on_open_file("apply"), session),
        }
    }

    pub(super) fn show_diff(&mut self, session: &mut Session) {
        self.diffing = Some((self.press(&self.on_open_file("diff"), session), String::new()));
    }

    fn hear_diff(&mut self, job: JobId, printed: &Printed) {
        let Some((_, text)) = self.diffing.as_mut().filter(|diffing| diffing.0 == job) else { return };
        match printed {
            Printed::Out(more) | Printed::Err(more) => *text += more,
            Printed::Exit(status) => {
                let ended = self.diffing.take().filter(|_| *status <= DIFF_FAILED);
                self.diff = ended.map(|(_, text)| Shared::new(text));
            }
            Printed::Replayed(..) => {}
        }
    }

    fn on_open_file(&self, verb: &str) -> String {
        ["kubectl ", verb, " -f ", &quoted(&self.tabs.open().name)].concat()
    }

    fn remember(&mut self, line: &str) {
        let history = self.history.edit();
        history.retain(|old| old != line);
        if history.len() == HISTORY_LINES {
            history.remove(0);
        }
        history.push(line.into());
    }

    pub(super) fn act_on_terminal(&mut self, id: u32, action: TerminalAction, session: &mut Session) {
        let Some(index) = self.terminals.iter().position(|terminal| terminal.id == id) else { return };
        let terminal = self.terminals[index].edit();
        match action {
            TerminalAction::Type(draft) => terminal.set_draft(draft),
            TerminalAction::Enter if !terminal.wants_input && is_incomplete(&terminal.draft) => {
                terminal.draft.push('\n')
            }
            TerminalAction::Enter if terminal.job.is_none() && offers::for_placeholder(terminal, session) => {}
            TerminalAction::Enter => {
                let line = terminal.draft.trim_end().to_owned();
                terminal.set_draft(String::new());
                terminal.queue.push(line);
            }
            TerminalAction::Recall { is_older } => terminal.recall(&self.history, is_older),
            TerminalAction::Complete => {
                if !session.is_in_past() {
                    self.tabs.edit().flush(session);
                }
                terminal.complete(session);
            }
            TerminalAction::Interrupt => terminal.interrupt(session),
            TerminalAction::EndInput => terminal.job.into_iter().for_each(|job| session.close_input(job)),
            TerminalAction::Clear => terminal.blocks.clear(),
            TerminalAction::Close => {
                terminal.job.iter().chain(&terminal.button_jobs).for_each(|job| session.interrupt(*job));
                self.terminals.remove(index);
            }
        }
        self.terminals.iter().for_each(|terminal| terminal.show_draft_now());
    }

    /// Delivers output, then gives each entered line to whatever is ready for it, until nothing more moves.
    pub(super) fn follow_jobs(&mut self, session: &mut Session) {
        loop {
            for (job, printed) in session.take_output() {
                self.hear_script(job, &printed);
                self.hear_diff(job, &printed);
                match printed {
                    Printed::Exit(_) => self.recheck(),
                    Printed::Replayed(shell, _) => self.pane_of(shell).button_jobs.push(job),
                    _ => {}
                }
                // What a finished job left in the background prints in the first pane.
                let owner = self.terminals.iter().position(|terminal| terminal.owns(job));
                let terminal = self.terminals[owner.unwrap_or(0)].edit();
                terminal.receive(job, &printed);
                if let Printed::Err(error) = &printed {
                    offers::for_missing_file(terminal, error, &quoted(&self.tabs.open().name));
                }
            }
            for terminal in &mut self.terminals {
                if terminal.wants_input != terminal.job.is_some_and(|job| session.wants_input(job)) {
                    terminal.edit().wants_input ^= true;
                }
            }
            let is_due =
                |terminal: &Terminal| !terminal.queue.is_empty() && (terminal.job.is_none() || terminal.wants_input);
            match self.terminals.iter().position(|terminal| is_due(terminal)) {
                _ if session.busy().is_some() => return,
                Some(index) => self.enter(index, session),
                None if self.step_script(session) => {}
                None => return,
            }
        }
    }

    fn enter(&mut self, index: usize, session: &mut Session) {
        let line = self.terminals[index].edit().queue.remove(0);
        if !line.is_empty() {
            self.remember(&line);
        }
        let terminal = self.terminals[index].edit();
        // Tutorials print their prompt, and people copy it.
        let script = line.strip_prefix("$ ").map_or(line.clone(), |rest| rest.replace("\n$ ", "\n"));
        if let Some(job) = terminal.job {
            terminal.print(Voice::Output, &[&line, "\n"].concat());
            self.tabs.edit().flush(session);
            session.input(job, &[&line, "\n"].concat());
        } else if script == "clear" {
            terminal.blocks.clear();
        } else {
            let shell = terminal.id;
            let job = self.launch(index, shell, &script, session);
            let terminal = self.terminals[index].edit();
            (terminal.job, terminal.last_line) = (Some(job), script);
        }
    }
}

pub fn quoted(word: &str) -> String {
    let is_plain = word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"./_-".contains(&byte));
    if is_plain { word.into() } else { quote(word) }
}
