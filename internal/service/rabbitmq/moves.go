package rabbitmq

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/move"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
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

func moves() []move.Move {
	return []move.Move{
		move.To("rabbitmq_vhost", typeVhost, func(_ context.Context, s incumbentState, m *vhostResourceModel) error {
			_, m.Name = s.key()
			return nil
		}),
		move.To("rabbitmq_user", typeUser, func(_ context.Context, s incumbentState, m *userResourceModel) error {
			_, m.Name = s.key()
			m.Password = convert.OptionalString(m.Password, s.Password)
			return nil
		}),
		move.To(
			"rabbitmq_permissions",
			typePermission,
			func(_ context.Context, s incumbentState, m *permissionResourceModel) error {
				m.Vhost, _ = s.key()
				m.User = types.StringValue(s.User)
				return nil
			},
		),
		move.ToOneOf("rabbitmq_topic_permissions", typeTopicPermission, "exchanges", coveredExchanges, moveTopicPermissions),
		move.To("rabbitmq_exchange", typeExchange, func(_ context.Context, s incumbentState, m *exchangeResourceModel) error {
			m.Vhost, m.Name = s.key()
			return nil
		}),
		move.To("rabbitmq_queue", typeQueue, func(_ context.Context, s incumbentState, m *queueResourceModel) error {
			m.Vhost, m.Name = s.key()
			return nil
		}),
		move.To("rabbitmq_binding", typeBinding, moveBinding),
		move.To("rabbitmq_policy", typePolicy, movePolicy),
		move.To("rabbitmq_operator_policy", typeOperatorPolicy, movePolicy),
		move.To(
			"rabbitmq_federation_upstream",
			typeUpstream,
			func(_ context.Context, s incumbentState, m *federationUpstreamResourceModel) error {
				m.Vhost, m.Name = s.key()
				for _, definition := range s.Definition {
					m.URIs = convert.List([]string{definition.URI})
				}
				return nil
			},
		),
		move.To("rabbitmq_shovel", typeShovel, func(_ context.Context, s incumbentState, m *shovelResourceModel) error {
			m.Vhost, m.Name = s.key()
			for _, info := range s.Info {
				m.SourceURIs, m.DestinationURIs = convert.List([]string{info.SourceURI}), convert.List(
					[]string{info.DestinationURI},
				)
			}
			return nil
		}),
	}
}

func coveredExchanges(s incumbentState) ([]string, error) {
	var exchanges []string
	for _, permission := range s.Permissions {
		exchanges = append(exchanges, permission.Exchange)
	}
	if len(exchanges) == 0 {
		return nil, client.Errorf(nil, "it covers no exchange").
			WithRemedy("Forget it with a removed block that sets destroy = false.")
	}
	return exchanges, nil
}

func moveTopicPermissions(s incumbentState, exchange string, m *topicPermissionResourceModel) {
	m.Vhost, _ = s.key()
	m.User, m.Exchange = types.StringValue(s.User), types.StringValue(exchange)
}

func moveBinding(_ context.Context, s incumbentState, m *bindingResourceModel) error {
	m.Vhost, _ = s.key()
	m.Source, m.Destination = types.StringValue(s.Source), types.StringValue(s.Destination)
	m.DestinationType, m.RoutingKey = semantic.NewKeyword(s.DestinationType), types.StringValue(s.RoutingKey)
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
