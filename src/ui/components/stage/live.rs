//! Lets the few parts of the stage that follow every request read the engine, while the rest waits for a new scene.

use rollout_lab::manifest::time::{SECOND, Time};
use yew::prelude::*;

use crate::hooks::use_language;
use crate::state::Engine;
use crate::state::clock::Clock;

#[derive(Clone, PartialEq)]
pub struct Live {
    pub engine: Engine,
    /// Virtual milliseconds in a real second, unless time stands still.
    pub pace: Option<u64>,
    version: (u64, Time),
}

pub fn live(engine: &Engine, clock: &Clock, stage: Html) -> Html {
    let session = engine.borrow();
    let (cluster, pace) = (session.cluster(), clock.is_playing.then_some(clock.rate));
    let moment = if clock.is_playing { session.now() / SECOND } else { session.now() };
    let version = (cluster.revision() + cluster.traffic_revision(), moment);
    html! { <Provider live={Live { engine: engine.clone(), pace, version }} is_held={clock.is_put_off} {stage} /> }
}

#[derive(Properties, PartialEq)]
struct ProviderProps {
    live: Live,
    /// The engine has had this frame, so the readers wait for another.
    is_held: bool,
    stage: Html,
}

#[component]
fn Provider(props: &ProviderProps) -> Html {
    use_language();
    let given = use_mut_ref(|| props.live.clone());
    if !props.is_held {
        given.replace(props.live.clone());
    }
    html! { <ContextProvider<Live> context={given.borrow().clone()}>{props.stage.clone()}</ContextProvider<Live>> }
}
