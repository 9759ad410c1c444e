//! A host with a clock, files, and one program: `ticks` prints a line every second, for ever.

use rollout_lab::manifest::time::{HOUR, SECOND, Time};
use rollout_lab::shell::{Files, Host, Io, MemoryFiles, Poll, ProgramId, Shell};

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Place {
    Terminal,
    Container,
}

pub struct TestHost {
    place: Place,
    pub now: Time,
    files: MemoryFiles,
    /// When each running program prints next.
    due: Vec<Option<Time>>,
}

impl TestHost {
    pub fn programs(&self) -> usize {
        self.due.iter().flatten().count()
    }
}

impl Host for TestHost {
    fn now(&self) -> Time {
        self.now
    }

    fn files(&mut self) -> &mut dyn Files {
        &mut self.files
    }

    fn is_container(&self) -> bool {
        self.place == Place::Container
    }

    fn start(&mut self, argv: &[String]) -> Option<ProgramId> {
        (argv[0] == "ticks").then(|| {
            self.due.push(Some(self.now));
            self.due.len() as ProgramId - 1
        })
    }

    fn poll(&mut self, program: ProgramId, io: &mut Io) -> Poll {
        let due = self.due[program as usize].as_mut().expect("a cancelled program is never polled");
        if *due <= self.now {
            io.println(&format!("tick {}", self.now / SECOND));
            *due += SECOND;
        }
        Poll::Waiting { until: Some(*due), watching: false }
    }

    fn cancel(&mut self, program: ProgramId) {
        self.due[program as usize] = None;
    }
}

pub struct Bench {
    pub shell: Shell,
    pub host: TestHost,
    pub io: Io,
    pub output: String,
}

impl Bench {
    fn idle(place: Place) -> Bench {
        let host = TestHost { place, now: 0, files: MemoryFiles::default(), due: Vec::new() };
        Bench { shell: Shell::new(Vec::new()), host, io: Io::default(), output: String::new() }
    }

    pub fn new(place: Place, script: &str) -> Bench {
        let mut bench = Bench::idle(place);
        bench.shell.patience = (place == Place::Terminal).then_some(HOUR);
        bench.shell.run(script);
        bench
    }

    pub fn with_command(place: Place, argv: &[&str]) -> Bench {
        let mut bench = Bench::idle(place);
        bench.shell.exec(&argv.iter().map(|word| word.to_string()).collect::<Vec<_>>());
        bench
    }

    /// Polls a copy of the shell, as a session restored from a checkpoint would.
    pub fn poll(&mut self) -> Poll {
        self.shell = self.shell.clone();
        let poll = self.shell.poll(&mut self.host, &mut self.io);
        self.output.extend(self.io.output.drain(..).map(|(_, bytes)| String::from_utf8_lossy(&bytes).into_owned()));
        poll
    }

    pub fn finish(&mut self) -> i32 {
        loop {
            match self.poll() {
                Poll::Done(status) => return status,
                Poll::Waiting { until, .. } => {
                    self.host.now = until.unwrap_or_else(|| panic!("stuck after {}", self.output))
                }
            }
        }
    }
}
