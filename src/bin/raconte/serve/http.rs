//! Answers the preview's page, and nobody else. No request names a file, so none can reach one that the story lacks.

use std::io;
use std::net::TcpListener;
use std::time::Duration;

use axum::Router;
use axum::extract::{Path, Request, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, HOST, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderName, StatusCode};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use raconte::Files;
use tokio::sync::watch::Receiver;

use super::draft::Draft;
use crate::export::page;

/// The page then asks again, before a browser would give up.
const LONGEST_WAIT: Duration = Duration::from_secs(25);

type Drafts = State<Receiver<Draft>>;

pub fn serve(listener: TcpListener, drafts: Receiver<Draft>) -> io::Result<()> {
    let routes = Router::new()
        .route("/", get(async || Html(page::preview())))
        .route("/draft/{seen}", get(next_draft))
        .route("/story", get(story))
        .route("/pictures/{index}", get(medium))
        .route("/sounds/{index}", get(medium))
        .with_state(drafts)
        .layer(middleware::from_fn(only_local));
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await })
}

/// Another site could read an unpublished story by pointing its own name at 127.0.0.1, but not without sending that name.
async fn only_local(request: Request, next: Next) -> Response {
    let host = request.headers().get(HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    // Any port will do, since a tunnel may have changed it.
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    if name != "127.0.0.1" && !name.eq_ignore_ascii_case("localhost") {
        return (StatusCode::FORBIDDEN, "This preview answers only at 127.0.0.1 and localhost.\n").into_response();
    }
    let headers = [
        (CACHE_CONTROL, "no-store"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
    ];
    (headers, next.run(request).await).into_response()
}

async fn next_draft(State(mut drafts): Drafts, Path(seen): Path<u64>) -> Response {
    let _ = tokio::time::timeout(LONGEST_WAIT, drafts.wait_for(|draft| draft.number != seen)).await;
    json(&*drafts.borrow())
}

async fn story(State(drafts): Drafts) -> Response {
    json(&drafts.borrow().good)
}

async fn medium(State(drafts): Drafts, Path(index): Path<usize>) -> Result<Response, StatusCode> {
    let version = drafts.borrow().good.clone().ok_or(StatusCode::NOT_FOUND)?;
    let medium = version.pack.media.values().nth(index).ok_or(StatusCode::NOT_FOUND)?;
    let bytes = version.folder.read(&medium.file).map_err(|_| StatusCode::NOT_FOUND)?;
    // An SVG that is opened in a tab of its own could otherwise run a script.
    Ok(([(CONTENT_TYPE, medium.media_type()), (CONTENT_SECURITY_POLICY, "sandbox")], bytes).into_response())
}

fn json(value: &impl serde::Serialize) -> Response {
    match serde_json::to_string(value) {
        Ok(text) => ([(CONTENT_TYPE, "application/json")], text).into_response(),
        Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response(),
    }
}
