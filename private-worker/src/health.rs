//! `GET /health`, and what every request gets while the configuration is incomplete.

use serde_json::json;
use shared::refusal::{Code, Refusal};

use crate::{
    control::sites,
    gateway::Gateway,
    throttle,
    web::{Request, Response},
};

pub async fn get(gateway: &Gateway, request: &Request<'_>) -> Result<Response, Refusal> {
    throttle::by_address(gateway, request, "health").await?;
    match sites::probe(gateway).await {
        Ok(()) => Response::json(200, &json!({"status": "ok"})),
        Err(_) => Ok(not_ready(&["CONTROL must be a reachable D1 database, with its migrations applied".to_owned()])),
    }
}

/// It is also a [`Refusal`], which is what the CLI expects.
pub fn not_ready(problems: &[String]) -> Response {
    let body = json!({
        "status": "not_ready",
        "problems": problems,
        "code": Code::Unavailable,
        "message": format!("the gateway is not ready: {}", problems.join("; ")),
    });
    Response::json_text(503, body.to_string())
}
