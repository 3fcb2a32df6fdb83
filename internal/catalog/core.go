package catalog

import (
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
)

// CoreToolset names a short list of tools from the other toolsets. It only shortens the list: every tool stays callable.
const CoreToolset = "core"

// coreTools has one tool for each question and each kind of fix, in the order in which they are listed.
var coreTools = []string{
	gen.HostTriageName,
	gen.HostMapName,
	gen.HostRequestsName,
	gen.HostReadName,
	gen.HostChangesName,
	gen.HostDatabasesName,
	gen.HostProcessesName,
	gen.HostDisksName,
	gen.HostCertificatesName,
	gen.HostJobsName,
	gen.HostExposureName,
	gen.HostIncidentsName,
	gen.SystemdRestartName,
	gen.SystemdReloadName,
	gen.DockerRestartName,
	gen.DockerStartName,
	gen.ConfigEditName,
	gen.ReleaseRollbackName,
	gen.FilesCleanName,
	gen.DatabaseCancelName,
	gen.ExecuteEnvironmentFixName,
	gen.FindingSilenceName,
	gen.ActionUndoName,
	gen.ActionStatusName,
}

// spareCoreTools take the places of actions that are not allowed.
var spareCoreTools = []string{gen.FleetTriageName, gen.SystemdStartName, gen.SystemdStopName}

// Core returns the same catalog, of which only the core tools and those of the other named toolsets are listed. Without triage, as
// when permissions.read is off, there is no core, and the list stays as it is.
func (c *Catalog) Core(otherToolsets ...string) *Catalog {
	if !c.Lists(gen.HostTriageName) {
		return c
	}
	core := &Catalog{tools: c.tools, core: true}
	for _, name := range slices.Concat(coreTools, spareCoreTools) {
		tool := c.listedTool(name)
		if tool == nil || (name == gen.FleetTriageName && len(tool.hosts.Names) < 2) {
			continue
		}
		if len(core.listed) < limit.CoreToolsListed {
			core.listed = append(core.listed, tool)
		}
	}
	for _, tool := range c.listed {
		wanted := tool.Toolset == SupervisorToolset || slices.Contains(otherToolsets, tool.Toolset)
		if wanted && !core.Lists(tool.Name) {
			core.listed = append(core.listed, tool)
		}
	}
	return core
}
