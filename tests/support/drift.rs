//! Two folders that differ, for tests of what is done with a finding.

use super::{Room, allow};

pub fn drifted() -> Room {
    let room = Room::new();
    for name in ["one", "two"] {
        room.write(&format!("policies/iam/policy/{name}.json"), allow("s3:GetObject"));
        room.write(&format!("live/iam/policy/{name}.json"), allow("s3:Get*"));
    }
    room
}

pub const CHECK: &str = "check policies --against live";
