//! Backslash escapes, as `printf`, `echo -e`, `tr` and `$'...'` read them.

#[derive(Clone, Copy, PartialEq)]
pub enum Escapes {
    Format,
    /// Octal has a leading zero, and quotes are not escaped.
    Echo,
}

pub fn unescape(text: &str, dialect: Escapes) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut rest = text.as_bytes();
    while let [byte, after @ ..] = rest {
        let (value, length) = match after {
            _ if *byte != b'\\' => (u32::from(*byte), 0),
            [b'x', digit, ..] if digit.is_ascii_hexdigit() => digits(after, 1, 2, 16),
            [b'u', digit, ..] if digit.is_ascii_hexdigit() => {
                let (code, length) = digits(after, 1, 4, 16);
                bytes.extend(char::from_u32(code).unwrap_or_default().to_string().bytes());
                rest = &after[length..];
                continue;
            }
            [b'0', ..] if dialect == Escapes::Echo => digits(after, 1, 3, 8),
            [b'0'..=b'7', ..] => digits(after, 0, 3, 8),
            [quote @ (b'"' | b'\''), ..] if dialect == Escapes::Format => (u32::from(*quote), 1),
            [letter, ..] => match b"abefnrtv\\".iter().position(|known| known == letter) {
                Some(index) => (u32::from(b"\x07\x08\x1b\x0c\n\r\t\x0b\\"[index]), 1),
                None => (u32::from(*byte), 0),
            },
            [] => (u32::from(*byte), 0),
        };
        bytes.push(value as u8);
        rest = &after[length..];
    }
    bytes
}

/// The number that up to `most` digits spell from `start` on, and where they end.
fn digits(text: &[u8], start: usize, most: usize, radix: u32) -> (u32, usize) {
    let values = text[start..].iter().take(most).map_while(|byte| char::from(*byte).to_digit(radix));
    values.fold((0, start), |(value, end), digit| (value * radix + digit, end + 1))
}
