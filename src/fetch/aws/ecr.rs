//! Container repositories.

use aws_sdk_ecr::Client;

use super::failure::Reply;
use super::region_client::{Listed, RegionClient, required};
use crate::inventory::aws::{Content, Entry};

pub async fn list(site: &RegionClient) -> Reply<Vec<Listed>> {
    let request = site.client(Client::new).describe_repositories().max_results(1000);
    let send = |token| request.clone().set_next_token(token).send();
    let all = site
        .pages("ecr:DescribeRepositories", send, |page| (page.repositories, page.next_token))
        .await?;
    Ok(all.iter().filter_map(|one| one.repository_name()).map(Listed::named).collect())
}

pub async fn read(site: &RegionClient, name: &str) -> Reply<Entry> {
    let (ecr, action) = (site.client(Client::new), "ecr:GetRepositoryPolicy");
    let content = match site
        .call(action, || ecr.get_repository_policy().repository_name(name).send())
        .await
    {
        Err(failure) if failure.is(&["RepositoryPolicyNotFoundException"]) => Content::NoPolicy,
        Err(failure) if failure.is(&["RepositoryNotFoundException"]) => Content::Missing,
        reply => required(reply?.policy_text(), action)?,
    };
    Ok(content.into())
}
