//! POSIX regular expressions, respelt for regex-lite.

/// The characters that regex-lite takes for syntax.
pub const SPECIAL: &str = "\\.+*?()|[]{}^$";

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Basic,
    Extended,
    Fixed,
}

pub fn translate(pattern: &str, dialect: Dialect) -> String {
    let mut result = String::new();
    let mut characters = pattern.chars();
    while let Some(mut character) = characters.next() {
        let is_escaped = character == '\\' && dialect != Dialect::Fixed;
        if is_escaped {
            character = characters.next().unwrap_or('\\');
        }
        let rest = characters.as_str();
        let is_at_start =
            result.is_empty() || result.ends_with(['(', '|', '^']) && !result[..result.len() - 1].ends_with('\\');
        let is_basic = dialect == Dialect::Basic;
        let is_special = match character {
            _ if dialect == Dialect::Fixed => false,
            '{' if !rest.starts_with(|next: char| next.is_ascii_digit()) => false,
            '*' | '+' | '?' if is_at_start => false,
            '(' | ')' | '{' | '}' | '|' | '+' | '?' => is_escaped == is_basic,
            '^' => !is_escaped && (!is_basic || is_at_start),
            '$' => !is_escaped && (!is_basic || rest.is_empty() || rest.starts_with("\\|") || rest.starts_with("\\)")),
            _ => !is_escaped,
        };
        if is_special && character == '[' {
            characters = copy_class(rest, &mut result).chars();
            continue;
        }
        let keeps_escape = is_escaped && "wWsSbBnrtx<>123456789".contains(character);
        if keeps_escape || !is_special && SPECIAL.contains(character) {
            result.push('\\');
        }
        result.push(character);
    }
    result
}

/// Copies a bracket expression, in which POSIX has no escapes, and gives what follows it.
fn copy_class<'a>(class: &'a str, result: &mut String) -> &'a str {
    result.push('[');
    let mut characters = class.chars();
    let first = usize::from(class.starts_with('^'));
    while let Some(character) = characters.next() {
        let rest = characters.as_str();
        let named = (character == '[' && rest.starts_with(':')).then(|| rest.split_once(":]")).flatten();
        match (character, named) {
            (']', _) if class.len() - rest.len() > first + 1 => {
                result.push(']');
                return rest;
            }
            ('[', Some((name, after))) if !name.is_empty() => {
                *result += &format!("[{name}:]");
                characters = after.chars();
            }
            ('\\', _) if rest.starts_with(['n', 'r', 't']) => result.push('\\'),
            ('\\' | '[' | ']' | '&' | '~', _) => result.extend(['\\', character]),
            _ => result.push(character),
        }
    }
    ""
}

/// Splits at the first delimiter that no backslash guards. A guarded one loses its backslash.
pub fn split_delimited(text: &str, delimiter: char) -> Option<(String, &str)> {
    let mut before = String::new();
    let mut characters = text.chars();
    loop {
        match characters.next()? {
            character if character == delimiter => return Some((before, characters.as_str())),
            '\\' => {
                let guarded = characters.next()?;
                before.extend((guarded != delimiter).then_some('\\').into_iter().chain([guarded]));
            }
            character => before.push(character),
        }
    }
}
