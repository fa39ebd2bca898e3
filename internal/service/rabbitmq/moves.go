package rabbitmq

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/spelling"
)

// incumbentState has, of all the types of cyrilgdn/rabbitmq, what a refresh cannot
// find out: the keys and the secrets.
type incumbentState struct {
	Vhost    string `json:"vhost"`
	Name     string `json:"name"`
	User     string `json:"user"`
	Password string `json:"password"`

	Source          string            `json:"source"`
	Destination     string            `json:"destination"`
	DestinationType string            `json:"destination_type"`
	RoutingKey      string            `json:"routing_key"`
	Arguments       map[string]string `json:"arguments"`
	ArgumentsJSON   string            `json:"arguments_json"`

	Permissions []struct {
		Exchange string `json:"exchange"`
	} `json:"permissions"`
	Definition []struct {
		URI string `json:"uri"`
	} `json:"definition"`
	Info []struct {
		SourceURI      string `json:"source_uri"`
		DestinationURI string `json:"destination_uri"`
	} `json:"info"`
}

func (s incumbentState) key() (vhost, name types.String) {
	return types.StringValue(cmp.Or(s.Vhost, rabbitmq.DefaultVhost)), types.StringValue(s.Name)
}

func moves() []framework.Move {
	return []framework.Move{
		framework.MoveTo("rabbitmq_vhost", typeVhost, func(_ context.Context, s incumbentState, m *vhostResourceModel) error {
			_, m.Name = s.key()
			return nil
		}),
		framework.MoveTo("rabbitmq_user", typeUser, func(_ context.Context, s incumbentState, m *userResourceModel) error {
			_, m.Name = s.key()
			m.Password = convert.OptionalString(m.Password, s.Password)
			return nil
		}),
		framework.MoveTo("rabbitmq_permissions", typePermission, func(_ context.Context, s incumbentState, m *permissionResourceModel) error {
			m.Vhost, _ = s.key()
			m.User = types.StringValue(s.User)
			return nil
		}),
		framework.MoveTo("rabbitmq_topic_permissions", typeTopicPermission, moveTopicPermissions),
		framework.MoveTo("rabbitmq_exchange", typeExchange, func(_ context.Context, s incumbentState, m *exchangeResourceModel) error {
			m.Vhost, m.Name = s.key()
			return nil
		}),
		framework.MoveTo("rabbitmq_queue", typeQueue, func(_ context.Context, s incumbentState, m *queueResourceModel) error {
			m.Vhost, m.Name = s.key()
			return nil
		}),
		framework.MoveTo("rabbitmq_binding", typeBinding, moveBinding),
		framework.MoveTo("rabbitmq_policy", typePolicy, movePolicy),
		framework.MoveTo("rabbitmq_operator_policy", typeOperatorPolicy, movePolicy),
		framework.MoveTo("rabbitmq_federation_upstream", typeUpstream, func(_ context.Context, s incumbentState, m *federationUpstreamResourceModel) error {
			m.Vhost, m.Name = s.key()
			for _, definition := range s.Definition {
				m.URIs = convert.List([]string{definition.URI})
			}
			return nil
		}),
		framework.MoveTo("rabbitmq_shovel", typeShovel, func(_ context.Context, s incumbentState, m *shovelResourceModel) error {
			m.Vhost, m.Name = s.key()
			for _, info := range s.Info {
				m.SourceURIs, m.DestinationURIs = convert.List([]string{info.SourceURI}), convert.List([]string{info.DestinationURI})
			}
			return nil
		}),
	}
}

func moveTopicPermissions(ctx context.Context, s incumbentState, m *topicPermissionResourceModel) error {
	var exchanges []string
	for _, permission := range s.Permissions {
		exchanges = append(exchanges, permission.Exchange)
	}
	if len(exchanges) == 0 {
		return client.Errorf(nil, "it covers no exchange").WithRemedy("Forget it with a removed block that sets destroy = false.")
	}
	m.Vhost, _ = s.key()
	m.User, m.Exchange = types.StringValue(s.User), types.StringValue(framework.FirstOf(ctx, "exchanges", exchanges))
	return nil
}

func moveBinding(_ context.Context, s incumbentState, m *bindingResourceModel) error {
	m.Vhost, _ = s.key()
	m.Source, m.Destination = types.StringValue(s.Source), types.StringValue(s.Destination)
	m.DestinationType, m.RoutingKey = spelling.NewKeyword(s.DestinationType), types.StringValue(s.RoutingKey)
	if s.ArgumentsJSON != "" {
		arguments, err := parseTable(s.ArgumentsJSON)
		m.Arguments = flattenTable(m.Arguments, arguments)
		return err
	}
	m.Arguments = flattenTable(m.Arguments, rabbitmq.StringTable(s.Arguments))
	return nil
}

func movePolicy(_ context.Context, s incumbentState, m *policyResourceModel) error {
	m.Vhost, m.Name = s.key()
	return nil
}
