//! Trying a utility without effect, to learn whether its arguments are simulated.

use super::{Call, names};
use crate::manifest::time::Time;
use crate::shell::limits::not_simulated;
use crate::shell::scope::Scope;
use crate::shell::{Files, Host, Io, MemoryFiles, Poll, ProgramId};

impl Call {
    /// Whether there is such a utility, and it takes these arguments.
    pub fn accepts(name: &str, arguments: &[String]) -> bool {
        let Some(Ok(mut call)) = names().position(|known| known == name).map(|index| Call::prepare(index, arguments))
        else {
            return false;
        };
        let host = &mut Nowhere(MemoryFiles::default());
        let outcome = call.run(b"", false, "", host, &Scope::default(), &mut Io::default());
        !outcome.is_err_and(|message| message.ends_with(&not_simulated("")))
    }
}

struct Nowhere(MemoryFiles);

impl Host for Nowhere {
    fn now(&self) -> Time {
        0
    }

    fn files(&mut self) -> &mut dyn Files {
        &mut self.0
    }

    fn is_container(&self) -> bool {
        true
    }

    fn start(&mut self, _: &[String]) -> Option<ProgramId> {
        None
    }

    fn poll(&mut self, _: ProgramId, _: &mut Io) -> Poll {
        Poll::Done(1)
    }

    fn cancel(&mut self, _: ProgramId) {}
}
