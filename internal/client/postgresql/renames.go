package postgresql

import (
	"sync"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// renames keeps a plan from renaming a role beside a revocation that will fail. The apply would revoke the role's other
// rights first, and stop before it grants them again. A plan meets the two in any order, so the second is refused.
type renames struct {
	mutex   sync.Mutex
	planned map[string]string
	blocked map[string]PassedOn
}

// PlanRename notes that a role gets another name, unless PlanBlockedRevocation has named it.
func (c *Client) PlanRename(role, next string) error {
	c.renames.mutex.Lock()
	defer c.renames.mutex.Unlock()
	if c.renames.planned == nil {
		c.renames.planned = map[string]string{}
	}
	c.renames.planned[role] = next
	return c.renames.conflict(role)
}

// PlannedName returns the name that PlanRename has noted for a role, or "".
func (c *Client) PlannedName(role string) string {
	c.renames.mutex.Lock()
	defer c.renames.mutex.Unlock()
	return c.renames.planned[role]
}

// PlanBlockedRevocation notes the removal of a right that was passed on, unless one of its roles is renamed.
func (c *Client) PlanBlockedRevocation(given PassedOn, roles ...string) error {
	c.renames.mutex.Lock()
	defer c.renames.mutex.Unlock()
	if c.renames.blocked == nil {
		c.renames.blocked = map[string]PassedOn{}
	}
	for _, role := range roles {
		c.renames.blocked[role] = given
		if err := c.renames.conflict(role); err != nil {
			return err
		}
	}
	return nil
}

func (r *renames) conflict(role string) error {
	given := r.blocked[role]
	if _, renamed := r.planned[role]; !renamed || given.IsEmpty() {
		return nil
	}
	return client.Errorf(nil, "this plan renames role %q and takes a right from %q, which has passed on %s", role, given.Role, given).
		WithRemedy("The rename can be applied alone. To take the right too, clear the way. %s", given.Remedy())
}
