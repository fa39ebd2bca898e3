package rabbitmq

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// amazonSuffix ends the names of Amazon MQ's own user, and of the policy that each of its mirroring clusters has.
const amazonSuffix = "-AWS-OWNED-DO-NOT-DELETE"

// amazonMirroring returns what such a cluster writes into every policy.
func amazonMirroring() Table {
	return StringTable(map[string]string{"ha-mode": "all", "ha-sync-mode": "automatic"})
}

// IsCloudUser reports whether a cloud made the user for itself.
func IsCloudUser(name string) bool { return strings.HasSuffix(name, amazonSuffix) }

// IsBuiltIn reports whether a cloud made the policy.
func (p Policy) IsBuiltIn() bool {
	return strings.HasSuffix(p.Name, amazonSuffix) || strings.HasPrefix(p.Name, "AWS-DEFAULT-") ||
		p.Name == "default_operator_policy_AWS_managed"
}

// WithoutAddedKeys returns a user's policy without what the cloud has added to the definition that was declared.
func (c *Client) WithoutAddedKeys(ctx context.Context, policy Policy, declared Table) (Policy, error) {
	own, added := maps.Clone(policy.Definition), amazonMirroring()
	for key, value := range added {
		if declared[key] == nil && slices.Equal(own[key], value) {
			delete(own, key)
		}
	}
	if len(own) == len(policy.Definition) || len(own) == 0 {
		return policy, nil
	}
	mirrors, err := c.isAmazonCluster(ctx)
	if mirrors {
		policy.Definition = own
	}
	return policy, err
}

// checkAmazonMirroring refuses the mirroring keys that the cloud would overwrite.
func (c *Client) checkAmazonMirroring(ctx context.Context, policy Policy) error {
	for key, value := range amazonMirroring() {
		if !policy.setsAny(key) || slices.Equal(policy.Definition[key], value) {
			continue
		}
		if mirrors, err := c.isAmazonCluster(ctx); !mirrors {
			return err
		}
		return client.Errorf(nil, "an Amazon MQ cluster sets %s to %s in every policy", key, value).
			WithRemedy("Leave out the keys that start with ha-.")
	}
	return nil
}

// isAmazonCluster goes by the cloud's own policies, since a host's name may be anybody's.
func (c *Client) isAmazonCluster(ctx context.Context) (bool, error) {
	if known := c.onAmazonCluster.Load(); known != nil {
		return *known, nil
	}
	visible, err := client.Collect(list[Policy](ctx, c, get(string(UserPolicy))))
	if err != nil {
		return false, err
	}
	found := slices.ContainsFunc(visible, func(p Policy) bool { return p.IsBuiltIn() && p.setsAny("ha-mode") })
	c.onAmazonCluster.Store(&found)
	return found, nil
}
