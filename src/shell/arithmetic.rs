//! `$(( ))`: 64-bit integers that wrap, as in bash.

use super::limits::MAX_NESTING;
use super::scope::Scope;
use super::syntax::name_length;

/// With how tightly each binds. An operator comes before any that is its prefix.
const BINARY: [(&str, u8); 14] = [
    ("||", 1),
    ("&&", 2),
    ("==", 3),
    ("!=", 3),
    ("<=", 4),
    (">=", 4),
    ("<", 4),
    (">", 4),
    ("+", 5),
    ("-", 5),
    ("**", 7),
    ("*", 6),
    ("/", 6),
    ("%", 6),
];
const UNARY: u8 = 8;
const MALFORMED: &str = "arithmetic syntax error, or an operator that is not simulated";

pub fn evaluate(expression: &str, scope: &mut Scope) -> Result<i64, String> {
    let mut reader = Reader { rest: expression, scope, is_skipping: false };
    let value = reader
        .expression(0, 0)
        .and_then(|value| if reader.eat("") && reader.rest.is_empty() { Ok(value) } else { Err(MALFORMED) });
    value.map_err(|cause| format!("{}: {cause}", expression.trim_ascii()))
}

struct Reader<'a> {
    rest: &'a str,
    scope: &'a mut Scope,
    /// It is reading a side of `&&` or `||` that does not count.
    is_skipping: bool,
}

impl Reader<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_ascii_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expression(&mut self, loosest: u8, depth: usize) -> Result<i64, &'static str> {
        if depth > MAX_NESTING {
            return Err("expression recursion level exceeded");
        }
        let mut left = self.operand(depth + 1)?;
        while let Some((operator, binding)) =
            BINARY.into_iter().find(|(known, binding)| *binding > loosest && self.eat(known))
        {
            let was_skipping = self.is_skipping;
            self.is_skipping |= operator == if left == 0 { "&&" } else { "||" };
            // Only `**` groups from the right.
            let right = self.expression(binding - u8::from(operator == "**"), depth + 1)?;
            self.is_skipping = was_skipping;
            left = if was_skipping { 0 } else { apply(operator, left, right)? };
        }
        Ok(left)
    }

    fn operand(&mut self, depth: usize) -> Result<i64, &'static str> {
        if self.eat("(") {
            let value = self.expression(0, depth)?;
            return if self.eat(")") { Ok(value) } else { Err(MALFORMED) };
        }
        let step = self.step();
        if let Some(sign) = ["-", "+", "!"].into_iter().find(|sign| step == 0 && self.eat(sign)) {
            return apply(if sign == "!" { "==" } else { sign }, 0, self.expression(UNARY, depth)?);
        }
        let rest = self.rest;
        let (name, after) = rest.split_at(name_length(rest));
        if name.is_empty() {
            let (digits, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_alphanumeric).count());
            self.rest = after;
            return if digits.is_empty() { Err(MALFORMED) } else { number(digits) };
        }
        self.rest = after;
        let text = self.scope.get(name).unwrap_or_default().trim_ascii();
        let (sign, size) = text.strip_prefix('-').map_or((1, text), |size| (-1, size));
        let is_number = size.starts_with(|first: char| first.is_ascii_digit());
        let old = if is_number { number(size).map(|size| size.wrapping_mul(sign)) } else { Ok(0) };
        let late_step = self.step();
        let assignment =
            ["=", "+=", "-=", "*=", "/="].into_iter().find(|known| !self.rest.starts_with("==") && self.eat(known));
        let new = match assignment {
            Some("=") => self.expression(0, depth)?,
            Some(operator) => apply(&operator[..1], old?, self.expression(0, depth)?)?,
            None if step == 0 && late_step == 0 => return old,
            None => old?.wrapping_add(step + late_step),
        };
        if !self.is_skipping {
            self.scope.set(name, &new.to_string()).map_err(|_| "too many variables")?;
        }
        if late_step == 0 { Ok(new) } else { old }
    }

    /// What a `++` or `--` adds.
    fn step(&mut self) -> i64 {
        if self.eat("++") { 1 } else { -i64::from(self.eat("--")) }
    }
}

/// `0x1f` is hexadecimal, and `017` octal.
fn number(text: &str) -> Result<i64, &'static str> {
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    u64::from_str_radix(digits, radix).map(|number| number as i64).map_err(|_| "value too great for base")
}

fn apply(operator: &str, left: i64, right: i64) -> Result<i64, &'static str> {
    Ok(match operator {
        "/" | "%" if right == 0 => return Err("division by 0"),
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "*" => left.wrapping_mul(right),
        "/" => left.wrapping_div(right),
        "%" => left.wrapping_rem(right),
        "**" => left.wrapping_pow(u32::try_from(right).map_err(|_| "exponent out of range")?),
        "||" => i64::from(left != 0 || right != 0),
        "&&" => i64::from(left != 0 && right != 0),
        _ => i64::from(compare(operator, left, right)),
    })
}

/// One of `==`, `!=`, `<`, `<=`, `>` and `>=`.
pub fn compare(operator: &str, left: i64, right: i64) -> bool {
    match operator {
        "!=" => left != right,
        _ if left == right => operator.ends_with('='),
        _ => operator.starts_with(if left < right { '<' } else { '>' }),
    }
}
