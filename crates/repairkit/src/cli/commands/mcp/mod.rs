//! The Model Context Protocol on standard input and output.

mod tools;

use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities,
    ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::sync::{Mutex, watch};
use tokio::time::interval;

use self::tools::Tools;
use crate::cli::{Result, Status, Toolkit, terminal};
use crate::workflow::{Event, Monitor, RepairOptions};

/// A client may give up on a call that reports nothing, so a report goes out this often.
const HEARTBEAT: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(50);

/// Serve locate, repair and verify to a coding agent, by the Model Context Protocol
#[derive(Args)]
#[command(after_help = "Example:
  repairkit mcp path/to/project

An agent starts this, and speaks to it on standard input and output. A tool call cannot name a command, and changes no file.")]
pub struct Mcp {
    #[command(flatten)]
    options: RepairOptions,
}

/// Calls take turns, since tests that run at once may disturb each other.
struct Server(Arc<Mutex<Tools>>);

/// The work of a call ends with the call.
struct CancelOnDrop(Monitor);

impl Mcp {
    pub fn run(self, toolkit: &Toolkit) -> Result {
        let tools = Arc::new(Mutex::new(Tools::new(toolkit, self.options)?));
        let (server, signals) = (Server(tools.clone()), terminal::cancellable_monitor());
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let serve = async {
            server
                .serve(rmcp::transport::stdio())
                .await?
                .waiting()
                .await?;
            Ok(Status::Success)
        };
        let interrupted = async {
            while !signals.is_cancelled() {
                tokio::time::sleep(POLL).await;
            }
            Ok(Status::Interrupted)
        };
        let ended = runtime.block_on(async {
            tokio::select! { ended = serve => ended, ended = interrupted => ended }
        });
        // The thread that reads standard input may never end. A call's does, and its copies must be removed.
        runtime.shutdown_background();
        tools.blocking_lock().close();
        ended
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("repairkit", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> std::result::Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::list()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        if tools::list().iter().all(|tool| tool.name != request.name) {
            let message = format!("there is no tool `{}`", request.name);
            return Err(ErrorData::invalid_params(message, None));
        }
        let (sender, latest) = watch::channel("waiting for an earlier call".to_owned());
        let monitor = Monitor::new(move |event| match event {
            Event::Note(text) => _ = sender.send(text.lines().next().unwrap_or_default().into()),
            Event::Progress {
                what,
                done,
                total,
                detail,
            } => _ = sender.send(format!("{detail}{what} {done}/{total}")),
        });
        let _cancel = CancelOnDrop(monitor.clone());
        let work = async {
            let mut tools = self.0.clone().lock_owned().await;
            let arguments = request.arguments.unwrap_or_default();
            tokio::task::spawn_blocking(move || tools.call(&request.name, arguments, &monitor))
                .await
        };
        let answer = tokio::select! {
            answer = work => answer.map_err(|panic| ErrorData::internal_error(panic.to_string(), None))?,
            () = context.ct.cancelled() => Err("it was cancelled".into()),
            never = report(&context, latest) => match never {},
        };
        Ok(CallToolResponse::from(match answer {
            Ok(json) => CallToolResult::structured(json),
            Err(message) => CallToolResult::error(vec![ContentBlock::text(message)]),
        }))
    }
}

/// Sends the latest news of a call, if the client wants them.
async fn report(
    context: &RequestContext<RoleServer>,
    mut latest: watch::Receiver<String>,
) -> std::convert::Infallible {
    let (mut heartbeat, mut count) = (interval(HEARTBEAT), 0.0);
    // The first report waits for the first news, so that a quick call has one too.
    _ = tokio::time::timeout(HEARTBEAT, latest.changed()).await;
    loop {
        heartbeat.tick().await;
        count += 1.0;
        if let Some(token) = context.meta.get_progress_token() {
            let progress =
                ProgressNotificationParam::new(token, count).with_message(latest.borrow().clone());
            _ = context.peer.notify_progress(progress).await;
        }
    }
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
