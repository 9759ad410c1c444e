//! The few SQL statements that are simulated, over a server's data.

use serde_json::Value;

use crate::manifest::json::{Json, object};

const SYSTEM_DATABASES: [&str; 4] = ["information_schema", "mysql", "performance_schema", "sys"];
const CONSTRAINTS: [&str; 7] = ["primary", "key", "unique", "index", "constraint", "foreign", "check"];
const MOST_ROWS: usize = 10_000;

/// One connection's view of a server.
pub struct Connection<'a> {
    /// Databases, of tables, each with `columns` and `rows`.
    pub data: &'a mut Value,
    pub database: &'a mut String,
    pub is_read_only: bool,
    pub server_id: u32,
}

pub enum Answer {
    /// The first row is the header.
    Rows(Vec<Vec<String>>),
    Changed(usize),
    Moved,
}

/// MySQL's code, state and message.
pub type Refusal = (u32, &'static str, String);

/// Words, quoted texts with their opening quote, and punctuation.
pub fn tokens(text: &str) -> Vec<String> {
    let (mut tokens, mut letters) = (Vec::new(), text.chars().peekable());
    let is_wordy = |letter: &char| letter.is_alphanumeric() || "_@.-$".contains(*letter);
    while let Some(first) = letters.next() {
        let mut token = String::from(if first == '"' { '\'' } else { first });
        if "'\"`".contains(first) {
            while let Some(letter) =
                letters.next().filter(|&letter| letter != first || letters.next_if_eq(&first).is_some())
            {
                token.push(if letter == '\\' { letters.next().unwrap_or(letter) } else { letter });
            }
        } else if is_wordy(&first) {
            token.extend(std::iter::from_fn(|| letters.next_if(is_wordy)));
        }
        if !first.is_whitespace() {
            tokens.push(token.strip_prefix('`').unwrap_or(&token).to_owned());
        }
    }
    tokens
}

/// What follows these words, if the statement starts with them.
fn after<'a>(statement: &'a [String], words: &str) -> Option<&'a [String]> {
    words.split(' ').try_fold(statement, |rest, word| {
        rest.split_first().filter(|parts| parts.0.eq_ignore_ascii_case(word)).map(|parts| parts.1)
    })
}

/// The items of a list in brackets, and what follows it.
fn list(tokens: &[String]) -> Option<(Vec<&[String]>, &[String])> {
    let (inner, mut items, mut start, mut depth) = (after(tokens, "(")?, Vec::new(), 0, 0);
    for (place, token) in inner.iter().enumerate() {
        match (token.as_str(), depth) {
            ("," | ")", 0) => {
                items.push(Some(&inner[start..place]).filter(|item| !item.is_empty())?);
                start = place + 1;
                if token == ")" {
                    return Some((items, &inner[start..]));
                }
            }
            ("(", _) => depth += 1,
            (")", _) => depth -= 1,
            _ => {}
        }
    }
    None
}

fn unsupported() -> Refusal {
    let known = "CREATE DATABASE, CREATE TABLE, INSERT ... VALUES, SELECT * FROM, SHOW DATABASES, SHOW TABLES and USE";
    (1235, "42000", format!("This statement is not simulated in Rollout Lab, which knows {known}"))
}

fn column(header: String, names: &mut dyn Iterator<Item = &str>) -> Answer {
    Answer::Rows(std::iter::once(header).chain(names.map(str::to_owned)).map(|cell| vec![cell]).collect())
}

impl Connection<'_> {
    pub fn execute(&mut self, statement: &[String]) -> Result<Answer, Refusal> {
        let writing = |words: &str| {
            after(statement, words).map(|rest| after(rest, "if not exists").map_or((rest, false), |rest| (rest, true)))
        };
        if self.is_read_only && ["create", "insert"].iter().any(|word| after(statement, word).is_some()) {
            let message =
                "The MySQL server is running with the --super-read-only option so it cannot execute this statement";
            Err((1290, "HY000", message.to_owned()))
        } else if let Some(([name], may_exist)) = writing("create database") {
            self.create_database(name, may_exist)
        } else if let Some(([name, rest @ ..], may_exist)) = writing("create table") {
            self.create_table(name, rest, may_exist)
        } else if let Some([name, rest @ ..]) = after(statement, "insert into") {
            self.insert(name, rest)
        } else if let Some([name]) = after(statement, "select * from") {
            let table = self.table(name)?;
            let cells =
                |row: &Value| row.items().iter().map(|cell| cell.as_str().unwrap_or("NULL").to_owned()).collect();
            Ok(Answer::Rows([&table["columns"]].into_iter().chain(table["rows"].items()).map(cells).collect()))
        } else if let Some([value]) = after(statement, "select") {
            let shown = if value.eq_ignore_ascii_case("@@server_id") {
                self.server_id
            } else {
                value.parse().map_err(|_| unsupported())?
            };
            Ok(column(value.clone(), &mut [shown.to_string().as_str()].into_iter()))
        } else if let Some([]) = after(statement, "show databases") {
            let mut all = self.data.clone();
            SYSTEM_DATABASES.iter().for_each(|name| all.put(name, true.into()));
            Ok(column("Database".to_owned(), &mut all.entries().map(|entry| entry.0.as_str())))
        } else if let Some([]) = after(statement, "show tables") {
            let (database, _) = self.locate("")?;
            Ok(column(
                format!("Tables_in_{database}"),
                &mut self.data[&database].entries().map(|entry| entry.0.as_str()),
            ))
        } else if let Some([name]) = after(statement, "use") {
            *self.database = self.locate(&format!("{name}."))?.0;
            Ok(Answer::Moved)
        } else {
            Err(unsupported())
        }
    }

    fn create_database(&mut self, name: &str, may_exist: bool) -> Result<Answer, Refusal> {
        if self.data.get(name).is_none() && !SYSTEM_DATABASES.contains(&name) {
            self.data.put(name, object! {});
        } else if !may_exist {
            return Err((1007, "HY000", format!("Can't create database '{name}'; database exists")));
        }
        Ok(Answer::Changed(1))
    }

    fn create_table(&mut self, name: &str, rest: &[String], may_exist: bool) -> Result<Answer, Refusal> {
        let ((database, table), (definitions, _)) = (self.locate(name)?, list(rest).ok_or_else(unsupported)?);
        let is_column = |definition: &&&[String]| CONSTRAINTS.iter().all(|word| after(definition, word).is_none());
        let columns: Value = definitions.iter().filter(is_column).map(|definition| definition[0].as_str()).collect();
        let counts = |definition: &&[String]| definition.iter().any(|word| word.eq_ignore_ascii_case("auto_increment"));
        let counter = definitions.iter().filter(is_column).position(counts);
        match self.data.get_mut(&database) {
            Some(tables) if tables.get(&table).is_none() => {
                tables.put(&table, object! {"columns": columns, "counter": counter, "rows": Value::Array(Vec::new())});
            }
            _ if may_exist => {}
            _ => return Err((1050, "42S01", format!("Table '{table}' already exists"))),
        }
        Ok(Answer::Changed(0))
    }

    fn insert(&mut self, name: &str, rest: &[String]) -> Result<Answer, Refusal> {
        let table = self.table(name)?;
        let columns = table["columns"].items();
        let place_of = |name: &&[String]| {
            let place = columns.iter().position(|column| column.text().eq_ignore_ascii_case(&name[0]));
            place.ok_or_else(|| (1054, "42S22", format!("Unknown column '{}' in 'field list'", name[0])))
        };
        let (places, rest): (Vec<usize>, _) = match list(rest) {
            Some((names, rest)) => (names.iter().map(place_of).collect::<Result<_, _>>()?, rest),
            None => ((0..columns.len()).collect(), rest),
        };
        let (mut rest, mut rows) = (after(rest, "values").ok_or_else(unsupported)?, table["rows"].items().to_vec());
        let before = rows.len();
        while !rest.is_empty() || rows.len() == before {
            let (values, following) = list(rest).ok_or_else(unsupported)?;
            if values.len() != places.len() {
                return Err((
                    1136,
                    "21S01",
                    format!("Column count doesn't match value count at row {}", rows.len() - before + 1),
                ));
            } else if rows.len() == MOST_ROWS {
                return Err((1114, "HY000", format!("The table '{name}' is full: Rollout Lab keeps {MOST_ROWS} rows")));
            }
            let mut row = vec![Value::Null; columns.len()];
            for (&place, value) in places.iter().zip(values) {
                row[place] = literal(value)?;
            }
            if let Some(counter) =
                table["counter"].as_u64().map(|place| place as usize).filter(|&place| row[place].is_null())
            {
                let last = rows.last().and_then(|last| last[counter].text().parse::<u32>().ok());
                row[counter] = (u64::from(last.unwrap_or_default()) + 1).to_string().into();
            }
            rows.push(row.into());
            rest = after(following, ",").unwrap_or(following);
        }
        let added = rows.len() - before;
        table.put("rows", rows.into());
        Ok(Answer::Changed(added))
    }

    /// The database and table that a name stands for.
    fn locate(&self, name: &str) -> Result<(String, String), Refusal> {
        match name.split_once('.').unwrap_or((self.database, name)) {
            ("", _) => Err((1046, "3D000", "No database selected".to_owned())),
            (database, _) if SYSTEM_DATABASES.contains(&database) => Err(unsupported()),
            (database, _) if self.data.get(database).is_none() => {
                Err((1049, "42000", format!("Unknown database '{database}'")))
            }
            (database, table) => Ok((database.to_owned(), table.to_owned())),
        }
    }

    fn table(&mut self, name: &str) -> Result<&mut Value, Refusal> {
        let (database, table) = self.locate(name)?;
        let found = self.data.get_mut(&database).and_then(|tables| tables.get_mut(&table));
        found.ok_or_else(|| (1146, "42S02", format!("Table '{database}.{table}' doesn't exist")))
    }
}

fn literal(tokens: &[String]) -> Result<Value, Refusal> {
    match tokens {
        [null] if null.eq_ignore_ascii_case("null") => Ok(Value::Null),
        [text] if text.starts_with('\'') => Ok(text[1..].into()),
        [number] if number.bytes().all(|byte| b"0123456789.-".contains(&byte)) => Ok(number.as_str().into()),
        _ => Err(unsupported()),
    }
}
