package etcd

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/etcd"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_etcd_server")
func newServerDataSource() framework.Type[*etcd.Client] {
	var d serverDataSource
	return framework.DataSource[*etcd.Client, serverDataSourceModel]{
		Schema: d.schema(),
		Read:   d.read,
	}
}

type serverDataSource struct{}

type serverDataSourceModel struct {
	Version     types.String `tfsdk:"version"`
	ClusterID   types.String `tfsdk:"cluster_id"`
	Revision    types.Int64  `tfsdk:"revision"`
	AuthEnabled types.Bool   `tfsdk:"auth_enabled"`
	Members     types.List   `tfsdk:"members"`
	Alarms      types.List   `tfsdk:"alarms"`
}

type memberModel struct {
	ID         types.String `tfsdk:"id"`
	Name       types.String `tfsdk:"name"`
	ClientURLs types.List   `tfsdk:"client_urls"`
	PeerURLs   types.List   `tfsdk:"peer_urls"`
	Leader     types.Bool   `tfsdk:"leader"`
	Learner    types.Bool   `tfsdk:"learner"`
}

type alarmModel struct {
	MemberID types.String `tfsdk:"member_id"`
	Type     types.String `tfsdk:"type"`
}

func (serverDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Describes an etcd cluster: its version, its members and its alarms.",
		Attributes: map[string]schema.Attribute{
			names.AttrVersion: attribute.ComputedString("The version of the member that answered, such as `3.7.4`."),
			"cluster_id":      attribute.ComputedString("The cluster's ID in hexadecimal."),
			"revision":        attribute.ComputedInt64("The current revision of the keys."),
			"auth_enabled":    attribute.ComputedBool("Whether the cluster demands a login."),
			"members": attribute.ComputedObjects("The members, sorted by name.", map[string]schema.Attribute{
				"id":           attribute.ComputedString("The member's ID in hexadecimal."),
				names.AttrName: attribute.ComputedString("Its name, which is empty until it has started."),
				"client_urls":  attribute.ComputedStringList("The URLs that it advertises to clients."),
				"peer_urls":    attribute.ComputedStringList("The URLs that it advertises to other members."),
				"leader":       attribute.ComputedBool("Whether it is the leader."),
				"learner":      attribute.ComputedBool("Whether it is a learner, which does not vote."),
			}),
			"alarms": attribute.ComputedObjects("The alarms that are raised. A healthy cluster has none.",
				map[string]schema.Attribute{
					"member_id": attribute.ComputedString("The ID of the member that raised it."),
					"type":      attribute.ComputedString("`NOSPACE` or `CORRUPT`."),
				}),
		},
	}
}

func (serverDataSource) read(ctx context.Context, c *etcd.Client, model *serverDataSourceModel) error {
	cluster, err := c.FindCluster(ctx)
	if err != nil {
		return err
	}
	authEnabled, err := c.AuthEnabled(ctx)
	if err != nil {
		return err
	}
	model.Version, model.ClusterID = types.StringValue(cluster.Version), hexID(cluster.ID)
	model.Revision, model.AuthEnabled = types.Int64Value(cluster.Revision), types.BoolValue(authEnabled)

	var members []memberModel
	for _, member := range cluster.Members {
		members = append(members, memberModel{
			ID:         hexID(member.ID),
			Name:       types.StringValue(member.Name),
			ClientURLs: convert.List(member.ClientURLs),
			PeerURLs:   convert.List(member.PeerURLs),
			Leader:     types.BoolValue(member.Leader),
			Learner:    types.BoolValue(member.Learner),
		})
	}
	var alarms []alarmModel
	for _, alarm := range cluster.Alarms {
		alarms = append(alarms, alarmModel{MemberID: hexID(alarm.MemberID), Type: types.StringValue(alarm.Type)})
	}
	return errors.Join(convert.SetComputedObjects(ctx, &model.Members, members),
		convert.SetComputedObjects(ctx, &model.Alarms, alarms))
}
