//! Amounts such as `500m` and `1.5Gi`.

use std::fmt;

use serde_json::Value;

/// An exact amount, and the family of suffixes that it was written in.
#[derive(Clone, Copy, Default)]
pub struct Quantity {
    nanos: i128,
    notation: Notation,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Notation {
    #[default]
    Decimal,
    Binary,
    Exponent,
}

const UNIT: i128 = 1_000_000_000;
const MILLI: i128 = 1_000_000;
/// Each is a thousand times the one before.
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

const BAD_FORM: &str = "quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'";
const BAD_SUFFIX: &str = "unable to parse quantity's suffix";
const BAD_NUMBER: &str = "unable to parse numeric part of quantity";

impl Quantity {
    pub fn parse(text: &str) -> Result<Quantity, &'static str> {
        let is_digit = |character: char| character.is_ascii_digit();
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (whole, rest) = unsigned.split_at(unsigned.len() - unsigned.trim_start_matches(is_digit).len());
        let rest = rest.strip_prefix('.').unwrap_or(rest);
        let (fraction, suffix) = rest.split_at(rest.len() - rest.trim_start_matches(is_digit).len());
        let power = suffix.trim_start_matches(|character| "eEinumkKMGTP".contains(character));
        if text.is_empty() || !power.strip_prefix(['+', '-']).unwrap_or(power).chars().all(is_digit) {
            return Err(BAD_FORM);
        }
        let (notation, factor, exponent) = read_suffix(suffix).ok_or(BAD_SUFFIX)?;
        let mut digits = whole.bytes().chain(fraction.bytes());
        let digits = digits.try_fold(0_i128, |sum, digit| sum.checked_mul(10)?.checked_add(i128::from(digit - b'0')));
        let amount = digits.and_then(|digits| digits.checked_mul(factor)).ok_or(BAD_NUMBER)?;
        let shift = i32::from(exponent) + 9 - fraction.len() as i32;
        let nanos = match 10_i128.checked_pow(shift.unsigned_abs()) {
            Some(scale) if shift < 0 => divide_up(amount, scale),
            None if shift < 0 => amount.signum(),
            scale => scale.and_then(|scale| amount.checked_mul(scale)).ok_or(BAD_NUMBER)?,
        };
        Ok(Quantity { nanos: if text.starts_with('-') { -nanos } else { nanos }, notation })
    }

    pub fn of_milli(milli: u64) -> Quantity {
        Quantity::default().with_milli(milli.into())
    }

    pub fn of_bytes(bytes: u64) -> Quantity {
        Quantity { nanos: i128::from(bytes) * UNIT, notation: Notation::Binary }
    }

    /// An amount in a document that has been admitted. One that is absent is zero.
    pub fn of(value: &Value) -> Quantity {
        value.as_str().and_then(|text| Quantity::parse(text).ok()).unwrap_or_default()
    }

    /// Adds another amount so many times. A sum is written as its first part was.
    pub fn plus(self, other: Quantity, times: i128) -> Quantity {
        let notation = if self.nanos == 0 { other.notation } else { self.notation };
        Quantity { nanos: self.nanos.saturating_add(other.nanos.saturating_mul(times)), notation }
    }

    /// Thousandths, rounded away from zero.
    pub fn milli(self) -> i128 {
        divide_up(self.nanos, MILLI)
    }

    /// Whole units, rounded away from zero.
    pub fn whole(self) -> i128 {
        divide_up(self.nanos, UNIT)
    }

    /// Another amount, written with the same family of suffixes.
    pub fn with_milli(self, milli: i128) -> Quantity {
        Quantity { nanos: milli.saturating_mul(MILLI), ..self }
    }
}

/// The notation, a factor and a power of ten.
fn read_suffix(suffix: &str) -> Option<(Notation, i128, i16)> {
    if let Some(position) = DECIMAL_SUFFIXES.iter().position(|known| *known == suffix) {
        return Some((Notation::Decimal, 1, position as i16 * 3 - 9));
    }
    if let Some(position) = BINARY_SUFFIXES.iter().position(|known| *known == suffix) {
        return Some((Notation::Binary, 1 << (10 * position), 0));
    }
    Some((Notation::Exponent, 1, suffix.strip_prefix(['e', 'E'])?.parse::<i64>().ok()?.try_into().ok()?))
}

fn divide_up(amount: i128, divisor: i128) -> i128 {
    amount / divisor + (amount % divisor).signum()
}

/// The canonical form: a whole number with the largest suffix that loses nothing.
impl fmt::Display for Quantity {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let is_binary = self.notation == Notation::Binary && self.nanos % UNIT == 0 && self.nanos.abs() >= 1024 * UNIT;
        let (mut amount, base, suffixes) = if is_binary {
            (self.nanos / UNIT, 1024, &BINARY_SUFFIXES[..])
        } else {
            (self.nanos, 1000, &DECIMAL_SUFFIXES[..])
        };
        if amount == 0 {
            return out.write_str("0");
        }
        let mut step = 0;
        while amount % base == 0 && step + 1 < suffixes.len() {
            (amount, step) = (amount / base, step + 1);
        }
        match step as i32 * 3 - 9 {
            exponent if self.notation == Notation::Exponent && exponent != 0 => write!(out, "{amount}e{exponent}"),
            _ => write!(out, "{amount}{}", suffixes[step]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prints_the_canonical_form() {
        let cases = "0.5=500m 1000m=1 .1=100m 1024Mi=1Gi 1.5Gi=1536Mi 1000Mi=1000Mi 1000M=1G 1048576=1048576 \
                     1.1Gi=1181116006400m 129e6=129e6 -1=-1 0Mi=0 0.5Ki=512 1e-12=1e-9";
        for (text, canonical) in cases.split_whitespace().filter_map(|case| case.split_once('=')) {
            assert_eq!(Quantity::parse(text).unwrap().to_string(), canonical);
        }
    }

    #[test]
    fn refuses_other_units() {
        for (text, error) in
            [("512MB", BAD_FORM), ("1 Gi", BAD_FORM), ("", BAD_FORM), ("1K", BAD_SUFFIX), ("1e99", BAD_NUMBER)]
        {
            assert_eq!(Quantity::parse(text).err(), Some(error), "{text}");
        }
    }
}
