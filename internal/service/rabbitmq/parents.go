package rabbitmq

import (
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
)

func inVhost(vhost types.String) []hold.Path {
	return []hold.Path{{typeVhost, vhost.ValueString()}}
}

func inVhostOfUser(vhost, user types.String) []hold.Path {
	return append(inVhost(vhost), hold.Path{typeUser, user.ValueString()})
}

func bindingParents(m *bindingResourceModel) []hold.Path {
	binding, destinationType := expandBinding(m), typeQueue
	if binding.DestinationType == rabbitmq.DestinationExchange {
		destinationType = typeExchange
	}
	return append(inVhost(m.Vhost),
		hold.Path{typeExchange, binding.Vhost, binding.Source},
		hold.Path{destinationType, binding.Vhost, binding.Destination})
}

// shovelEnds names the queues that a shovel would declare itself if it came first, and the exchanges that it
// cannot start without. Their vhosts are in the URIs, which are secret, so any of that name counts.
func shovelEnds(m *shovelResourceModel) []hold.Path {
	var ends []hold.Path
	add := func(resourceType string, endNames ...types.String) {
		for _, name := range endNames {
			if name.ValueString() != "" {
				ends = append(ends, hold.Path{resourceType, hold.Any, name.ValueString()})
			}
		}
	}
	add(typeQueue, m.SourceQueue, m.DestinationQueue)
	add(typeExchange, m.SourceExchange, m.DestinationExchange)
	return ends
}
