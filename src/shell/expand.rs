//! Turns a word into fields.
//!
//! A command substitution takes time, so expansion stops at one and starts again once its output is known.
//! Whatever has an effect is remembered in order, and happens once.

use super::Host;
use super::arithmetic::evaluate;
use super::effort::Effort;
use super::limits::{MAX_BYTES, TOO_LARGE, not_simulated};
use super::pattern::{active_bytes, expand_braces, matches, plain};
use super::scope::Scope;
use super::syntax::{Code, Expansion, Part, Piece};

/// Trimming and replacing try a pattern at every position, which is too slow for longer values.
const MAX_SEARCHED_BYTES: usize = 2048;

pub enum Stop {
    Substitute(Code),
    Failed(String),
}

impl From<String> for Stop {
    fn from(message: String) -> Self {
        Stop::Failed(message)
    }
}

pub struct Expander<'a> {
    pub scope: &'a mut Scope,
    pub host: &'a mut dyn Host,
    pub random: &'a mut u32,
    pub remembered: &'a mut Vec<String>,
    /// How many of the remembered values this attempt has passed.
    pub recalled: usize,
    pub bytes_handled: usize,
    pub effort: Effort,
}

/// Fields as they grow. Unless the expansion is plain text, quoted characters are escaped.
struct Fields {
    expansion: Expansion,
    done: Vec<String>,
    open: Option<String>,
}

impl Fields {
    fn push(&mut self, text: &str, escaped: &[u8]) {
        let open = self.open.get_or_insert_default();
        if self.expansion == Expansion::Text {
            return open.push_str(text);
        }
        for character in text.chars() {
            if character.is_ascii() && escaped.contains(&(character as u8)) {
                open.push('\\');
            }
            open.push(character);
        }
    }

    fn push_value(&mut self, value: &str, is_quoted: bool) {
        if is_quoted {
            return self.push(value, b"\\*?[]{},");
        }
        if self.expansion != Expansion::Fields {
            return self.push(value, b"");
        }
        for (index, piece) in value.split([' ', '\t', '\n']).enumerate() {
            if index > 0 {
                self.close();
            }
            // With its digits escaped, `{1..$n}` is no range, as in bash.
            if !piece.is_empty() {
                self.push(piece, b"\\{},0123456789");
            }
        }
    }

    fn close(&mut self) {
        self.done.extend(self.open.take());
    }
}

impl Expander<'_> {
    pub fn fields(&mut self, word: &[Part], expansion: Expansion) -> Result<Vec<String>, Stop> {
        if expansion != Expansion::Fields {
            return Ok(vec![self.text(word, expansion)?]);
        }
        let mut fields = Fields { expansion, done: Vec::new(), open: None };
        self.add(word, &mut fields)?;
        fields.close();
        let mut results = Vec::new();
        for field in fields.done {
            let has_braces = !self.host.is_container() && field.contains('{');
            for pattern in if has_braces { expand_braces(field)? } else { vec![field] } {
                self.add_file_names(&pattern, &mut results)?;
            }
        }
        self.bytes_handled += results.len() * 16;
        Ok(results)
    }

    /// Only the last part of a path may be a pattern.
    fn add_file_names(&mut self, pattern: &str, results: &mut Vec<String>) -> Result<(), String> {
        let count = results.len();
        let (folder, last) = pattern.split_at(pattern.rfind('/').map_or(0, |slash| slash + 1));
        if active_bytes(last).any(|(_, byte)| b"*?[".contains(&byte)) {
            let folder = plain(folder);
            for name in self.host.files().list(&self.scope.path(&folder)).unwrap_or_default() {
                if name.starts_with('.') == last.starts_with('.') && matches(last, &name, &self.effort)? {
                    results.push(folder.clone() + &name);
                }
            }
        }
        if results.len() == count {
            results.push(plain(pattern));
        }
        Ok(())
    }

    fn text(&mut self, word: &[Part], expansion: Expansion) -> Result<String, Stop> {
        let mut fields = Fields { expansion, done: Vec::new(), open: None };
        self.add(word, &mut fields)?;
        Ok(fields.open.unwrap_or_default())
    }

    fn add(&mut self, word: &[Part], fields: &mut Fields) -> Result<(), Stop> {
        for Part { piece, is_quoted } in word {
            let value = match piece {
                Piece::Text(text) => {
                    self.bytes_handled += text.len();
                    if *is_quoted {
                        fields.push_value(text, true)
                    } else {
                        fields.push(text, b"")
                    }
                    continue;
                }
                Piece::Variable { name, operator: "", .. } if name == "@" && fields.expansion == Expansion::Fields => {
                    self.handle(self.scope.arguments.iter().map(|argument| argument.len() + 1).sum())?;
                    for (index, argument) in self.scope.arguments.iter().enumerate() {
                        if index > 0 {
                            fields.close();
                        }
                        fields.push_value(argument, *is_quoted);
                    }
                    continue;
                }
                Piece::Variable { name, operator, argument } => self.variable(name, operator, argument)?,
                Piece::Substitution(code) => self.once(&mut |_| Err(Stop::Substitute(code.clone())))?,
                Piece::Arithmetic(expression) => {
                    let expression = self.text(expression, Expansion::Text)?;
                    self.once(&mut |this| {
                        this.scope.set("RANDOM", &this.random.wrapping_shr(17).to_string())?;
                        this.draw();
                        Ok(evaluate(&expression, this.scope)?.to_string())
                    })?
                }
                Piece::Document(text) => self.text(text.get().map_or(&[], Vec::as_slice), Expansion::Text)?,
            };
            self.handle(value.len())?;
            fields.push_value(&value, *is_quoted);
        }
        Ok(())
    }

    fn handle(&mut self, bytes: usize) -> Result<(), Stop> {
        self.bytes_handled += bytes;
        if self.bytes_handled > 2 * MAX_BYTES { Err(format!("a word expands to {TOO_LARGE}").into()) } else { Ok(()) }
    }

    fn once(&mut self, compute: &mut dyn FnMut(&mut Self) -> Result<String, Stop>) -> Result<String, Stop> {
        if self.recalled == self.remembered.len() {
            let value = compute(self)?;
            self.remembered.push(value);
        }
        self.recalled += 1;
        Ok(self.remembered[self.recalled - 1].clone())
    }

    /// The next `$RANDOM`, from a linear congruential generator stirred by the clock.
    fn draw(&mut self) -> u32 {
        let drawn = *self.random >> 17;
        *self.random = (*self.random ^ self.host.now() as u32).wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        drawn
    }

    fn look_up(&mut self, name: &str) -> Option<String> {
        let number = match name {
            "?" => i64::from(self.scope.status),
            "#" => self.scope.arguments.len() as i64,
            "$" => 1,
            "!" => i64::from(self.scope.last_background),
            "RANDOM" => i64::from(self.draw()),
            "@" | "*" => return Some(self.scope.arguments.join(" ")),
            _ => match name.parse::<usize>() {
                Ok(0) => return Some(super::name(self.host).into()),
                Ok(position) => return self.scope.arguments.get(position - 1).cloned(),
                Err(_) => return self.scope.get(name).map(str::to_owned),
            },
        };
        Some(number.to_string())
    }

    fn variable(&mut self, name: &str, operator: &str, argument: &[Part]) -> Result<String, Stop> {
        // Remembered too, since a later part of the word may assign to it.
        let found = self.once(&mut |this| Ok(this.look_up(name).map(|value| value + "=").unwrap_or_default()))?;
        let found = found.strip_suffix('=').map(str::to_owned);
        let is_set = found.as_ref().is_some_and(|value| !(value.is_empty() && operator.starts_with(':')));
        let value = found.unwrap_or_default();
        if !operator.is_empty() {
            self.handle(value.len())?;
        }
        Ok(match operator.trim_start_matches(':') {
            "" if operator == ":" => slice(&value, &self.text(argument, Expansion::Text)?, self.scope)?,
            "" if !is_set && self.scope.has_option('u') => return Err(format!("{name}: unbound variable").into()),
            "" => value,
            "len" => value.chars().count().to_string(),
            "+" if !is_set => String::new(),
            "-" | "=" | "?" if is_set => value,
            "-" | "+" => self.text(argument, Expansion::Text)?,
            "=" => {
                let value = self.text(argument, Expansion::Text)?;
                self.scope.set(name, &value)?;
                value
            }
            "?" => {
                let message = self.text(argument, Expansion::Text)?;
                let message = if message.is_empty() { "parameter null or not set" } else { &message };
                return Err(format!("{name}: {message}").into());
            }
            _ if value.len() > MAX_SEARCHED_BYTES => {
                return Err(not_simulated(&format!("${{{name}{operator}...}} on more than 2 KiB")).into());
            }
            "/" | "//" => {
                let (pattern, replacement) = argument.split_at(argument.len() - 1);
                let pattern = self.text(pattern, Expansion::Pattern)?;
                replace(&value, &pattern, &self.text(replacement, Expansion::Text)?, operator == "//", &self.effort)?
            }
            _ => trim(&value, &self.text(argument, Expansion::Pattern)?, operator, &self.effort)?.into(),
        })
    }
}

fn boundaries(value: &str) -> Vec<usize> {
    (0..=value.len()).filter(|index| value.is_char_boundary(*index)).collect()
}

/// `#` and `##` drop the shortest and the longest prefix that matches; `%` and `%%`, a suffix.
fn trim<'a>(value: &'a str, pattern: &str, operator: &str, effort: &Effort) -> Result<&'a str, String> {
    let mut cuts = boundaries(value);
    if matches!(operator, "##" | "%") {
        cuts.reverse();
    }
    for (before, after) in cuts.into_iter().map(|cut| value.split_at(cut)) {
        let (dropped, kept) = if operator.starts_with('#') { (before, after) } else { (after, before) };
        if matches(pattern, dropped, effort)? {
            return Ok(kept);
        }
    }
    Ok(value)
}

fn replace(value: &str, pattern: &str, with: &str, everywhere: bool, effort: &Effort) -> Result<String, String> {
    let (mut result, mut copied) = (String::new(), 0);
    let (cuts, prefix) = (boundaries(value), format!("{pattern}*"));
    // Without a star, a match has no more characters than the pattern, which spares trying the longer ones.
    let longest = if pattern.contains('*') { cuts.len() } else { pattern.len() };
    for (index, &start) in cuts.iter().enumerate() {
        if start < copied || copied > 0 && !everywhere || !matches(&prefix, &value[start..], effort)? {
            continue;
        }
        for &end in cuts[index + 1..].iter().take(longest).rev() {
            if matches(pattern, &value[start..end], effort)? {
                result = result + &value[copied..start] + with;
                copied = end;
                break;
            }
        }
        if result.len() > MAX_BYTES {
            return Err(format!("a word expands to {TOO_LARGE}"));
        }
    }
    Ok(result + &value[copied..])
}

/// `${name:offset:length}`, where negative numbers count from the end.
fn slice(value: &str, bounds: &str, scope: &mut Scope) -> Result<String, String> {
    let count = value.chars().count() as i64;
    let (offset, length) = bounds.split_once(':').map_or((bounds, None), |(offset, length)| (offset, Some(length)));
    let offset = evaluate(offset, scope)?;
    let start = if offset < 0 { count + offset } else { offset }.clamp(0, count);
    let length = length.map_or(Ok(count), |length| evaluate(length, scope))?;
    let length = if length < 0 { (count - start).saturating_add(length) } else { length }.clamp(0, count);
    Ok(value.chars().skip(start as usize).take(length as usize).collect())
}
