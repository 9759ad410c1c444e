//! The `mysql` client.

use super::PORT;
use super::sql::{Answer, tokens};
use crate::cluster::Cluster;
use crate::cluster::kubelet::ContainerId;
use crate::manifest::text::quote;
use crate::shell::{Io, Poll};

const WAITING_FOR_INPUT: Poll = Poll::Waiting { until: None, watching: false };

#[derive(Clone, Default)]
pub struct MysqlClient {
    host: Option<String>,
    user: Option<String>,
    /// `None` until it has been typed.
    password: Option<String>,
    database: String,
    command: Option<String>,
    complaint: Option<String>,
    /// With the number of its run.
    server: Option<(ContainerId, u32)>,
    /// A statement that has not ended yet.
    pending: Vec<String>,
    line: usize,
    has_prompted: bool,
    is_interactive: bool,
}

impl MysqlClient {
    pub fn new(arguments: &[String]) -> MysqlClient {
        let mut client = MysqlClient { password: Some(String::new()), ..MysqlClient::default() };
        let mut words = arguments.iter();
        while let Some(word) = words.next() {
            let (flag, attached) = match word.starts_with("--") {
                true => word.split_once('=').unwrap_or((word, "")),
                false => word.split_at_checked(2).unwrap_or((word, "")),
            };
            let attached = Some(attached.to_owned()).filter(|value| !value.is_empty());
            let mut value = || attached.clone().or_else(|| words.next().cloned());
            match flag {
                "-h" | "--host" => client.host = value(),
                "-u" | "--user" => client.user = value(),
                "-e" | "--execute" => client.command = value(),
                "-D" | "--database" => client.database = value().unwrap_or_default(),
                "-p" | "--password" => client.password = attached,
                _ if !word.starts_with('-') => client.database = word.clone(),
                _ => client.complaint = Some(format!("mysql: {} is not simulated in Rollout Lab", quote(word))),
            }
        }
        client
    }

    pub fn poll(&mut self, cluster: &mut Cluster, place: ContainerId, io: &mut Io) -> Poll {
        self.run(cluster, place, io).unwrap_or_else(|message| {
            io.eprintln(&message);
            Poll::Done(1)
        })
    }

    fn run(&mut self, cluster: &mut Cluster, place: ContainerId, io: &mut Io) -> Result<Poll, String> {
        self.complaint.take().map_or(Ok(()), Err)?;
        if self.password.is_none() {
            let Some(line) = self.read_line(io, "Enter password: ") else { return Ok(WAITING_FOR_INPUT) };
            self.password = Some(line.trim_end().to_owned());
        }
        if self.server.is_none() {
            self.server = Some(self.connect(cluster, place)?);
        }
        let has_terminal = cluster.container_spec(place).written["tty"] == true;
        if let Some(command) = self.command.take() {
            self.line = 1;
            return self
                .feed(cluster, &format!("{command};"), io.is_input_open || has_terminal, io)
                .map(|()| Poll::Done(0));
        }
        loop {
            let is_last = !io.is_input_open && io.input.is_empty();
            let Some(line) = self.read_line(io, if self.pending.is_empty() { "mysql> " } else { "    -> " }) else {
                return Ok(WAITING_FOR_INPUT);
            };
            self.line += 1;
            let is_farewell =
                ["exit", "quit", "\\q"].iter().any(|word| line.trim().trim_end_matches(';').eq_ignore_ascii_case(word));
            self.feed(cluster, if is_last || is_farewell { ";" } else { &line }, self.is_interactive, io)?;
            if is_last || is_farewell {
                io.print(if self.is_interactive { "Bye\n" } else { "" });
                return Ok(Poll::Done(0));
            }
        }
    }

    /// `None` until a whole line has come. Having to wait for one shows that a person is typing.
    fn read_line(&mut self, io: &mut Io, prompt: &str) -> Option<String> {
        let end = io.input.iter().position(|&byte| byte == b'\n').map(|end| end + 1);
        let Some(end) = end.or((!io.is_input_open).then_some(io.input.len())) else {
            if !std::mem::replace(&mut self.has_prompted, true) {
                io.print(prompt);
            }
            return None;
        };
        self.is_interactive |= std::mem::take(&mut self.has_prompted) && io.is_input_open && io.input.len() == end;
        Some(String::from_utf8_lossy(io.input.drain(..end).as_slice()).into_owned())
    }

    fn connect(&self, cluster: &Cluster, from: ContainerId) -> Result<(ContainerId, u32), String> {
        let (host, user) = (self.host.as_deref().unwrap_or("localhost"), self.user.as_deref().unwrap_or("root"));
        let listener = cluster.reach(from.pod, &format!("{host}:{PORT}"));
        let server = listener.ok().and_then(|listener| cluster.mysql_in(listener.pod)).ok_or_else(|| match listener {
            _ if host == "localhost" => {
                "ERROR 2002 (HY000): Can't connect to local MySQL server through socket '/var/run/mysqld/mysqld.sock' (2)".to_owned()
            }
            Err(None) => format!("ERROR 2005 (HY000): Unknown MySQL server host '{host}' (-2)"),
            _ => format!("ERROR 2003 (HY000): Can't connect to MySQL server on '{host}:{PORT}' (111)"),
        })?;
        let password = self.password.as_deref().unwrap_or_default();
        if !cluster.admits(server, user, password) {
            let ip =
                cluster.pods[from.pod].ip.filter(|_| host != "localhost").map_or(host.to_owned(), |ip| ip.to_string());
            let using = if password.is_empty() { "NO" } else { "YES" };
            return Err(format!(
                "ERROR 1045 (28000): Access denied for user '{user}'@'{ip}' (using password: {using})"
            ));
        }
        Ok((server, cluster.container(server).live().map_or(0, |run| run.number)))
    }

    /// Runs each statement that the text completes.
    fn feed(&mut self, cluster: &mut Cluster, text: &str, is_boxed: bool, io: &mut Io) -> Result<(), String> {
        for token in tokens(text) {
            if token != ";" {
                self.pending.push(token);
            } else if !self.pending.is_empty() {
                let server = self.server.filter(|server| cluster.live_run(server.0, server.1).is_some());
                let (server, _) = server.ok_or("ERROR 2013 (HY000): Lost connection to MySQL server during query")?;
                match cluster.query(server, &mut self.database, &std::mem::take(&mut self.pending)) {
                    Ok(answer) => io.print(&self.show(&answer, is_boxed)),
                    Err((code, state, message)) if self.is_interactive => {
                        io.eprintln(&format!("ERROR {code} ({state}): {message}"))
                    }
                    Err((code, state, message)) => {
                        return Err(format!("ERROR {code} ({state}) at line {}: {message}", self.line));
                    }
                }
            }
        }
        Ok(())
    }

    fn show(&self, answer: &Answer, is_boxed: bool) -> String {
        let counted = |count: usize| format!("{count} row{}", if count == 1 { "" } else { "s" });
        let (table, summary) = match answer {
            Answer::Rows(rows) if rows.len() == 1 => (String::new(), "Empty set (0.00 sec)\n".to_owned()),
            Answer::Rows(rows) => {
                let table = if is_boxed { boxed(rows) } else { rows.iter().map(|row| row.join("\t") + "\n").collect() };
                (table, format!("{} in set (0.00 sec)\n", counted(rows.len() - 1)))
            }
            Answer::Changed(count) => (String::new(), format!("Query OK, {} affected (0.00 sec)\n", counted(*count))),
            Answer::Moved => (String::new(), "Database changed".to_owned()),
        };
        if self.is_interactive { format!("{table}{summary}\n") } else { table }
    }
}

fn boxed(rows: &[Vec<String>]) -> String {
    let width = |place: usize| {
        rows.iter().filter_map(|row| row.get(place)).map(|cell| cell.chars().count()).max().unwrap_or_default()
    };
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let rule = widths.iter().map(|width| format!("+{}", "-".repeat(width + 2))).collect::<String>() + "+\n";
    let cell = |(text, width): (&String, &usize)| format!("| {text}{} ", " ".repeat(width - text.chars().count()));
    let line = |row: &Vec<String>| row.iter().zip(&widths).map(cell).collect::<String>() + "|\n";
    format!("{rule}{}{rule}{}{rule}", line(&rows[0]), rows[1..].iter().map(line).collect::<String>())
}
