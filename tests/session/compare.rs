//! Two variants on one clock.

use std::cell::RefCell;

use rollout_lab::manifest::time::MINUTE;
use rollout_lab::session::compare::{Comparison, PRESETS, move_together};
use rollout_lab::session::journey::{Journey, finish};
use rollout_lab::session::{Position, Session};

use crate::slicing::printed;
use crate::{SEED, WEB};

fn started(comparison: &Comparison, seed: u64) -> [Session; 2] {
    let sides = [seed; 2].map(|seed| RefCell::new(Session::new(seed)));
    finish(comparison.start([&sides[0], &sides[1]]));
    sides.map(RefCell::into_inner)
}

fn move_both(first: &mut Session, second: &mut Session, journey: Journey) -> bool {
    finish(move_together([&RefCell::new(first), &RefCell::new(second)], journey))
}

#[test]
fn each_preset_shows_its_cost_and_differs_only_in_its_point() {
    let points: [[&[&str]; 2]; 3] = [
        [&["type: Recreate"], &["type: RollingUpdate"]],
        [
            &[],
            &["readinessProbe:", "httpGet: {path: /ready, port: 8080}", "initialDelaySeconds: 3", "periodSeconds: 2"],
        ],
        [&[], &["lifecycle:", "preStop:", "sleep: {seconds: 5}"]],
    ];
    for (preset, point) in PRESETS.iter().zip(points) {
        let comparison = preset.comparison();
        let lines = comparison.differences().map(|lines| Vec::from_iter(lines.iter().map(|line| line.1.trim())));
        assert_eq!(lines, point);
        for seed in 1..4 {
            let [worse, better] = started(&comparison, seed).map(|mut side| {
                side.advance(2 * MINUTE, u32::MAX);
                side.cluster().report("default", "web").unwrap()
            });
            assert!(worse.began == better.began && worse.revision == 2 && worse.is_complete && better.is_complete);
            assert!(worse.requests.failed() > 0 && better.requests.failed() == 0, "{} {seed}", preset.name);
        }
    }
}

#[test]
fn any_manifest_gets_commands_and_a_broken_one_says_why() {
    let mut comparison = Comparison::of(WEB);
    assert_eq!(comparison.commands, "kubectl rollout restart deployment/web\n");
    comparison.manifests[1] = WEB.replace("replicas", "replicsa");
    assert_eq!(comparison.differences(), [[(5, "  replicas: 4")], [(5, "  replicsa: 4")]]);
    let [mut good, mut bad] = started(&comparison, SEED);
    assert_eq!(good.now(), bad.now());
    assert!(printed(&mut good).contains("created") && printed(&mut bad).contains("unknown field"));
}

#[test]
fn stepping_stops_at_the_decisions_of_either_side() {
    let [mut first, mut second] = started(&PRESETS[0].comparison(), SEED);
    let start = first.now();
    [&mut first, &mut second].into_iter().for_each(|side| side.seek(Position::at(start)));
    let mut times = Vec::new();
    for _ in 0..25 {
        assert!(move_both(&mut first, &mut second, Journey::Step));
        assert_eq!(first.now(), second.now());
        times.push(first.now());
    }
    for side in [&first, &second] {
        assert!(side.cluster().decisions().all(|decision| decision.time <= start || times.contains(&decision.time)));
    }
    for time in times.into_iter().rev().skip(1).take(20) {
        move_both(&mut first, &mut second, Journey::Back);
        assert_eq!((first.now(), second.now()), (time, time));
    }
}
