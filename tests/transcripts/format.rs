//! The transcript format: commands, what they printed, and their statuses.

use fancy_regex::Regex;

/// Follows each command of a script, with its status.
const MARK: &str = "@@exit";

#[derive(Clone, Default)]
pub struct Step {
    pub comments: Vec<String>,
    pub command: String,
    pub output: Vec<String>,
    /// `None` if the script never got past this command.
    pub status: Option<i32>,
}

pub fn parse(text: &str) -> Vec<Step> {
    let here_document = Regex::new(r"<<'?(\w+)'?").unwrap();
    let (mut steps, mut comments) = (Vec::<Step>::new(), Vec::new());
    let mut lines = text.split('\n');
    while let Some(line) = lines.next() {
        if let Some(first) = line.strip_prefix("$ ") {
            let mut command = vec![first];
            if let Some(found) = here_document.captures(line).unwrap() {
                let delimiter = found.get(1).unwrap().as_str();
                command.extend(lines.by_ref().take_while(|line| *line != delimiter).chain([delimiter]));
            }
            let comments = std::mem::take(&mut comments);
            steps.push(Step { comments, command: command.join("\n"), output: Vec::new(), status: Some(0) });
        } else if line.starts_with("## ") {
            comments.push(line.into());
        } else if let Some(step) = steps.last_mut() {
            match line.strip_prefix("? ").and_then(|digits| digits.parse::<u16>().ok()) {
                Some(status) => step.status = Some(status.into()),
                None => step.output.push(line.into()),
            }
        }
    }
    steps
}

pub fn render(steps: &[Step]) -> String {
    let mut lines = Vec::new();
    for step in steps {
        lines.extend(step.comments.iter().cloned());
        lines.push(format!("$ {}", step.command));
        lines.extend(step.output.iter().cloned());
        lines.extend(step.status.filter(|status| *status != 0).map(|status| format!("? {status}")));
        lines.push(String::new());
    }
    lines.join("\n")
}

pub fn script(steps: &[Step]) -> String {
    steps.iter().map(|step| format!("{}\necho \"{MARK} $?\"\n", step.command)).collect()
}

/// The steps with what a run of their script printed.
pub fn answered(steps: &[Step], printed: &str) -> Vec<Step> {
    let mark = Regex::new(&format!(r"{MARK} (\d+)\n")).unwrap();
    let mut marks = mark.captures_iter(printed).map(Result::unwrap);
    let mut start = 0;
    let answer = |step: &Step| {
        let mark = marks.next();
        let range = mark.as_ref().map_or(printed.len()..printed.len(), |mark| mark.get(0).unwrap().range());
        let text = printed[start..range.start].replace("\r\n", "\n");
        start = range.end;
        let output = text.split_terminator(['\n', '\r']).map(str::to_owned).collect();
        Step { output, status: mark.map(|mark| mark[1].parse().unwrap()), ..step.clone() }
    };
    steps.iter().map(answer).collect()
}
