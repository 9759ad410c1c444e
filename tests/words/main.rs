//! The catalogues against the source, and the filling of templates.

mod catalogues;
mod components;
mod filling;
mod source;
