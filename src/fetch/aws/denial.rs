//! Which kind of policy denied a request, as AWS's message tells, and what to do about it.

use crate::util::text::shortened;

const GRANT_IT: &str = "`poldrift permissions` prints the policy that is needed";
const SCP: &str = "service control policy";

/// AWS ends a message with its reason, which starts with one of these.
const REASON_STARTS: [&str; 2] = ["with an explicit deny", "because no "];

/// The words by which AWS names a kind of policy, and the advice for a denial by that kind.
const ADVICE: [(&str, &str); 6] = [
    (
        SCP,
        "no permission can outweigh that, so exempt this role in the SCP, or leave the region or \
         kind out",
    ),
    (
        "resource control policy",
        "no permission can outweigh that, so exempt this role in the RCP, or leave the target out \
         with --exclude",
    ),
    (
        "resource-based policy",
        "let this role read in the resource's own policy, or leave it out with --exclude",
    ),
    ("permissions boundary", "allow the action in this role's boundary"),
    ("session policy", "allow the action in the policy that is passed when logging in"),
    ("VPC endpoint policy", "allow the action in the policy of the VPC endpoint"),
];

pub fn is_by_scp(aws_message: &str) -> bool {
    aws_message.contains(SCP)
}

/// Whether a Deny in the policy of the resource itself is the reason.
pub fn is_by_own_deny(aws_message: &str) -> bool {
    aws_message.contains("explicit deny in a resource-based policy")
}

/// The end of a message about a denial: AWS's reason, if it gave one, and advice that fits it.
/// The start of AWS's message is dropped, because it names the resource.
pub fn reason_and_advice(aws_message: &str) -> String {
    let Some(start) = REASON_STARTS.iter().find_map(|start| aws_message.rfind(start)) else {
        return format!("\nhint: {GRANT_IT}");
    };
    // EC2 goes on with an encoded text, which differs for each request.
    let sentence = aws_message[start..].split(". ").next().unwrap_or_default();
    let reason = sentence.trim_end_matches(['.', ' ']);
    let advice = match ADVICE.iter().find(|(kind, _)| reason.contains(kind)) {
        Some((_, advice)) => advice,
        None if reason.contains("explicit deny") => "take the action out of this role's Deny",
        None => GRANT_IT,
    };
    format!(" ({})\nhint: {advice}", shortened(reason, 300))
}
