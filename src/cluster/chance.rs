//! Every random draw hashes (seed, purpose, subject, counter), so one draw never shifts another.

#[derive(Clone, Copy)]
pub enum Purpose {
    Name,
    Uid,
    Digest,
    Address,
    Phase,
    Jitter,
    Route,
    Failure,
}

pub fn draw(seed: u64, purpose: Purpose, subject: u64, counter: u64) -> u64 {
    mix(mix(mix(seed ^ ((purpose as u64) << 56)) ^ subject) ^ counter)
}

/// One round of SplitMix64.
pub fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

/// FNV-1a. Names come from it, so it must be the same on every platform and in every release.
pub fn hash(parts: &[&str]) -> u64 {
    let absorb = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    parts.iter().fold(0xcbf2_9ce4_8422_2325, |hash, part| absorb(part.bytes().fold(hash, absorb), 0))
}

/// Kubernetes leaves vowels and look-alike digits out of generated names.
const NAME_LETTERS: &[u8; 27] = b"bcdfghjklmnpqrstvwxz2456789";

/// Five letters, different for each counter below 27^5.
pub fn name_suffix(key: u64, counter: u32) -> String {
    let mut digits: [u64; 5] = std::array::from_fn(|place| u64::from(counter / 27_u32.pow(place as u32) % 27));
    // Each step shifts one digit by a function of the others, which can be undone, so no two counters meet.
    for step in 0..10 {
        let place = step % 5;
        let own = std::mem::take(&mut digits[place]);
        let others = digits.iter().fold(step as u64, |packed, digit| packed * 27 + digit);
        digits[place] = (own + mix(key ^ others) % 27) % 27;
    }
    digits.iter().map(|&digit| char::from(NAME_LETTERS[digit as usize])).collect()
}

pub fn is_name_suffix(text: &str) -> bool {
    text.len() == 5 && text.bytes().all(|letter| NAME_LETTERS.contains(&letter))
}

/// A `pod-template-hash`: Kubernetes spells the decimal digits of a 32-bit number in its name letters.
pub fn template_hash(value: u64) -> String {
    let number = 100_000_000 + mix(value) % 4_100_000_000;
    number.to_string().bytes().map(|digit| char::from(NAME_LETTERS[usize::from(digit) % 27])).collect()
}

/// 64 hexadecimal digits, as in a container ID or an image digest.
pub fn digest(subject: u64) -> String {
    (0..4).map(|part| format!("{:016x}", draw(0, Purpose::Digest, subject, part))).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn suffixes_never_repeat() {
        let suffixes: std::collections::BTreeSet<_> = (0..50_000).map(|count| super::name_suffix(7, count)).collect();
        assert_eq!(suffixes.len(), 50_000);
    }
}
