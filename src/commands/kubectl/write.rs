//! What every verb that writes shares: `--dry-run`, `--validate`, `--record`, its field manager and the server's warnings.

use super::flags;
use super::prelude::*;
use crate::api::FieldValidation;
use crate::api::managed::Manager;
use crate::cluster::{WriteOptions, Written};

impl Call<'_> {
    /// Creates an object as `--dry-run` and `--validate` ask, in the call's namespace unless it names one.
    pub fn create(&mut self, kind: &'static Kind, mut document: Value) -> Result<Value, ApiError> {
        self.record_cause(&mut document);
        if self.dry_run == DryRun::Client {
            return Ok(document);
        }
        if kind.namespaced && document.at("metadata.namespace").text().is_empty() {
            *document.slot("metadata.namespace") = self.namespace().into();
        }
        let written = self
            .cluster
            .create(kind, document, self.write_options())
            .inspect_err(|error| self.warn(&error.warnings))?;
        Ok(self.warn_about(written))
    }

    /// Updates an object whatever its version is by now, unless `--resource-version` names one.
    pub fn patch(&mut self, kind: &'static Kind, mut document: Value) -> Result<Value, ApiError> {
        if self.dry_run == DryRun::None && !self.args.is_on("local") {
            document.slot("metadata").put("resourceVersion", self.args.value("resource-version").into());
        }
        self.update(kind, document)
    }

    /// Replaces an object as `--dry-run` and `--validate` ask.
    pub fn update(&mut self, kind: &'static Kind, mut document: Value) -> Result<Value, ApiError> {
        self.record_cause(&mut document);
        if self.dry_run == DryRun::Client || self.args.is_on("local") {
            return Ok(document);
        }
        let written = self.cluster.update(kind, document, self.write_options())?;
        Ok(self.warn_about(written))
    }

    /// Whether the verb has `--validate`, and that is not turned off.
    pub fn validates(&self) -> bool {
        flags::declared(self.verb.flags).iter().any(|flag| flag.name == "validate")
            && !matches!(self.args.text("validate"), "false" | "ignore")
    }

    pub fn write_options(&self) -> WriteOptions {
        let validation = match self.args.text("validate") {
            "false" | "ignore" => FieldValidation::Ignore,
            "warn" => FieldValidation::Warn,
            _ if self.validates() => FieldValidation::Strict,
            _ => FieldValidation::Warn,
        };
        WriteOptions { dry_run: self.dry_run != DryRun::None, validation, manager: Some(self.manager()) }
    }

    fn manager(&self) -> Manager {
        let usual = match self.verb.name {
            "scale" => return Manager::updating("kubectl", "scale"),
            _ if self.args.is_on("server-side") => "kubectl".to_owned(),
            "apply" | "diff" => "kubectl-client-side-apply".to_owned(),
            "cordon" | "uncordon" | "drain" | "rollout undo" | "apply set-last-applied" => "kubectl".to_owned(),
            path => format!("kubectl-{}", path.split(' ').next().unwrap_or(path)),
        };
        Manager::updating(self.args.value("field-manager").unwrap_or(&usual), "")
    }

    /// Adds `managedFields` if the output asks for them. Otherwise nobody works them out.
    pub fn with_managers(&self, mut document: Value) -> Value {
        let is_named = ["output", "template"].iter().any(|flag| self.args.text(flag).contains("managedFields"));
        if is_named || self.args.is_on("show-managed-fields") {
            self.cluster.add_managed_fields(&mut document);
        }
        document
    }

    /// Notes the command line as the cause of a change, if `--record` asks for it.
    pub fn record_cause(&self, document: &mut Value) {
        if self.args.is_on("record") {
            let command = format!("kubectl {} {}", self.verb.path(), self.args.spelt_out());
            document.slot("metadata.annotations").put("kubernetes.io/change-cause", command.into());
        }
    }

    pub fn warn_about(&mut self, written: Written) -> Value {
        self.warn(&written.warnings);
        self.with_managers(written.document)
    }

    fn warn(&mut self, warnings: &[String]) {
        warnings.iter().for_each(|warning| self.io.eprintln(&format!("Warning: {warning}")));
    }
}
