"""Adds to moto what Terraform's provider needs of AWS, and moto lacks.

That is: some calls about permission sets and RAM shares, one way to share a snapshot, and API Gateway's escaping.
"""

import importlib
import json
from typing import Any

sso: Any = importlib.import_module("moto.ssoadmin.responses").SSOAdminResponse
ram: Any = importlib.import_module("moto.ram.responses").ResourceAccessManagerResponse
ram_urls: Any = importlib.import_module("moto.ram.urls").url_paths
ebs: Any = importlib.import_module("moto.ec2.responses.elastic_block_store").ElasticBlockStore
rest_api: Any = importlib.import_module("moto.apigateway.models").RestAPI
plain_modify_snapshot, plain_rest_api = ebs.modify_snapshot_attribute, rest_api.to_dict


def modify_snapshot(call: Any) -> Any:
    added = [one["UserId"] for one in call._get_param("CreateVolumePermission", {}).get("Add", [])]
    if added:
        call.ec2_backend.add_create_volume_permission(call._get_param("SnapshotId"), user_ids=added, groups=[])
    return plain_modify_snapshot(call)


def escaped_rest_api(api: Any) -> Any:
    escaped = {"policy": json.dumps(api.policy)[1:-1].replace("/", "\\/")} if api.policy else {}
    return plain_rest_api(api) | escaped


def share_of(call: Any) -> Any:
    arn = call.request_params["resourceShareArn"]
    return next(share for share in call.ram_backend.resource_shares if share.arn == arn)


def associate(call: Any) -> str:
    share_of(call).add_principals(call.request_params.get("principals", []))
    share_of(call).add_resources(call.request_params.get("resourceArns", []))
    return "{}"


def disassociate(call: Any) -> str:
    for principal in call.request_params.get("principals", []):
        share_of(call).principals.remove(principal)
    for resource in call.request_params.get("resourceArns", []):
        share_of(call).resource_arns.remove(resource)
    return "{}"


def fill() -> None:
    ebs.modify_snapshot_attribute = modify_snapshot
    rest_api.to_dict = escaped_rest_api
    provisioned = json.dumps({"PermissionSetProvisioningStatus": {"Status": "SUCCEEDED"}})
    sso.describe_permission_set_provisioning_status = lambda _: provisioned
    sso.list_tags_for_resource = lambda _: json.dumps({"Tags": []})
    calls = {
        "associate_resource_share": associate,
        "disassociate_resource_share": disassociate,
        "list_resource_share_permissions": lambda _: json.dumps({"permissions": []}),
    }
    for name, answer in calls.items():
        setattr(ram, name, answer)
        ram_urls[f"{{0}}/{name.replace('_', '')}$"] = ram.dispatch
