//! The catalogues against the source, and the filling of templates.

mod catalogues;
mod filling;
mod source;
