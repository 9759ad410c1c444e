//! A deterministic simulation of Kubernetes rollouts. Each module uses only those declared above it.

pub mod words;

pub mod manifest;

pub mod api;

pub mod shell;

pub mod cluster;

pub mod advice;

pub mod commands;

pub mod session;

pub mod lesson;
