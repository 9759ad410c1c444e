//! One sort for the whole program: every use of `sort_by` would add its own copy to the download.

use std::cmp::Ordering;

/// Sorts in place, keeping equal items in their order.
pub fn sort<T>(items: &mut [T], compare: &dyn Fn(&T, &T) -> Ordering) {
    for (to, from) in swaps(items.len(), &|left, right| compare(&items[left], &items[right])).into_iter().enumerate() {
        items.swap(to, from);
    }
}

/// For each position in turn, the position to swap it with.
fn swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sources: Vec<usize> = (0..count).collect();
    sources.sort_unstable_by(|&left, &right| compare(left, right).then(left.cmp(&right)));
    let mut place_of: Vec<usize> = (0..count).collect();
    let mut item_at = place_of.clone();
    for (to, source) in sources.iter_mut().enumerate() {
        let from = place_of[*source];
        item_at[from] = item_at[to];
        place_of[item_at[from]] = from;
        *source = from;
    }
    sources
}

#[cfg(test)]
mod tests {
    #[test]
    fn sorts_and_keeps_ties_in_order() {
        let mut items: Vec<(u32, u32)> = (0..200).map(|index| (index * 37 % 11, index)).collect();
        let mut expected = items.clone();
        expected.sort_by_key(|item| item.0);
        super::sort(&mut items, &|left, right| left.0.cmp(&right.0));
        assert_eq!(items, expected);
    }
}
