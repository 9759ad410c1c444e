use std::cell::RefCell;
use std::pin::pin;

use rollout_lab::manifest::time::SECOND;
use rollout_lab::session::journey::{Journey, nudge};
use rollout_lab::session::{Position, Session};

const LOOK: &str = "kubectl get pods,rs -o wide";

fn rolled_out() -> Session {
    let mut session = Session::new(1);
    session.run("kubectl create deployment web --image=demo:v1 --replicas=6; sleep 20");
    session.run("kubectl set image deployment/web demo=demo:v2; sleep 40");
    session.seek(Position::at(15 * SECOND));
    session
}

#[test]
fn a_journey_that_is_dropped_at_any_step_loses_nothing() {
    let mut straight = rolled_out();
    let end = Position::at(straight.latest().now());
    straight.seek(end);
    let expected = straight.query(LOOK);
    for journey in [Journey::Seek(Position::at(30 * SECOND)), Journey::Back, Journey::Step, Journey::Skip] {
        let mut stops = 0;
        for steps in [1, 2, 10, 40] {
            let session = RefCell::new(rolled_out());
            {
                let mut work = pin!(journey.go(&session));
                // The session can be drawn between any two steps.
                stops +=
                    u32::from((0..steps).all(|_| nudge(work.as_mut()).is_pending() && session.try_borrow().is_ok()));
            }
            let mut session = session.into_inner();
            session.seek(end);
            assert_eq!(session.query(LOOK), expected);
            assert!(!session.is_in_past());
        }
        assert!(stops > 0 || matches!(journey, Journey::Step), "it ran in one go");
    }
}
