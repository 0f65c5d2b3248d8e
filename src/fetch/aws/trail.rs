//! CloudTrail's event history.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;

use super::Aws;
use super::failure::Reply;
use crate::service::Items;
use crate::service::api::CLOUDTRAIL;

/// CloudTrail answers two calls a second in each account and region.
const PAUSE: Duration = Duration::from_millis(520);
/// At that pace, a busy account's whole history would take hours.
const MAX_PAGES: usize = 20;
const SECONDS_AROUND: i64 = 60;

impl Aws {
    /// The newest records of one operation, each as JSON text, and whether there are older ones.
    /// With `around`, only those within a minute of that time.
    pub fn events(
        &self,
        account: Option<&str>,
        region: &str,
        operation: &str,
        around: Option<Timestamp>,
    ) -> Reply<(Vec<String>, bool)> {
        let attribute = json!({ "AttributeKey": "EventName", "AttributeValue": operation });
        let mut input = json!({ "LookupAttributes": [attribute], "MaxResults": 50 });
        if let Some(time) = around {
            input["StartTime"] = (time.as_second() - SECONDS_AROUND).into();
            input["EndTime"] = (time.as_second() + SECONDS_AROUND).into();
        }
        self.runtime.block_on(async {
            let client = self.logins.client(account, Some(region)).await?;
            let mut records = Vec::new();
            for _ in 0..MAX_PAGES {
                let page = client.send(&CLOUDTRAIL, "LookupEvents", input.clone()).await?;
                tokio::time::sleep(PAUSE).await;
                for event in page.items(Items::Sparse("/Events"))? {
                    records.push(event.text("/CloudTrailEvent")?.to_owned());
                }
                match page.optional_text("/NextToken")? {
                    Some(token) => input["NextToken"] = token.into(),
                    None => return Ok((records, false)),
                }
            }
            Ok((records, true))
        })
    }
}
