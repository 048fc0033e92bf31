<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
  <object type="Machine" os_index="0" cpuset="0xff" complete_cpuset="0xff" nodeset="0x80000000,,,,,,,0x00000011" complete_nodeset="0x80000000,,,,,,,0x00000011" allowed_cpuset="0xff" allowed_nodeset="0x80000000,,,,,,,0x00000011">
    <info name="Description" value="Made up for the tests: sparse nodes, a node of GPU memory, an audio function, and a GPU of unknown locality"/>
    <object type="Package" os_index="0" cpuset="0xf" complete_cpuset="0xf" nodeset="0x00000001" complete_nodeset="0x00000001">
      <object type="NUMANode" os_index="0" cpuset="0xf" complete_cpuset="0xf" nodeset="0x00000001" complete_nodeset="0x00000001" local_memory="68719476736"/>
      <object type="Core" os_index="0" cpuset="0x3" complete_cpuset="0x3" nodeset="0x00000001" complete_nodeset="0x00000001">
        <object type="PU" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x00000001" complete_nodeset="0x00000001"/>
        <object type="PU" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x00000001" complete_nodeset="0x00000001"/>
      </object>
      <object type="Core" os_index="1" cpuset="0xc" complete_cpuset="0xc" nodeset="0x00000001" complete_nodeset="0x00000001">
        <object type="PU" os_index="2" cpuset="0x4" complete_cpuset="0x4" nodeset="0x00000001" complete_nodeset="0x00000001"/>
        <object type="PU" os_index="3" cpuset="0x8" complete_cpuset="0x8" nodeset="0x00000001" complete_nodeset="0x00000001"/>
      </object>
      <object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[10-11]">
        <object type="Bridge" bridge_type="1-1" depth="1" bridge_pci="0000:[11-11]" pci_busid="0000:10:01.0" pci_type="0604 [8086:0000] [8086:0000] 00">
          <object type="PCIDev" pci_busid="0000:11:00.0" pci_type="0300 [10de:2335] [10de:0000] a1"/>
          <object type="PCIDev" pci_busid="0000:11:00.1" pci_type="0403 [10de:2335] [10de:0000] a1"/>
        </object>
      </object>
    </object>
    <object type="Package" os_index="1" cpuset="0xf0" complete_cpuset="0xf0" nodeset="0x80000000,,,,,,,0x00000010" complete_nodeset="0x80000000,,,,,,,0x00000010">
      <object type="NUMANode" os_index="4" cpuset="0xf0" complete_cpuset="0xf0" nodeset="0x00000010" complete_nodeset="0x00000010" local_memory="68719476736"/>
      <object type="NUMANode" os_index="255" cpuset="0xf0" complete_cpuset="0xf0" nodeset="0x80000000,,,,,,,0x0" complete_nodeset="0x80000000,,,,,,,0x0" subtype="GPUMemory" local_memory="17179869184"/>
      <object type="Core" os_index="2" cpuset="0x30" complete_cpuset="0x30" nodeset="0x80000000,,,,,,,0x00000010" complete_nodeset="0x80000000,,,,,,,0x00000010">
        <object type="PU" os_index="4" cpuset="0x10" complete_cpuset="0x10" nodeset="0x80000000,,,,,,,0x00000010" complete_nodeset="0x80000000,,,,,,,0x00000010"/>
        <object type="PU" os_index="5" cpuset="0x20" complete_cpuset="0x20" nodeset="0x80000000,,,,,,,0x00000010" complete_nodeset="0x80000000,,,,,,,0x00000010"/>
      </object>
      <object type="Core" os_index="3" cpuset="0xc0" complete_cpuset="0xc0" nodeset="0x80000000,,,,,,,0x00000010" complete_nodeset="0x80000000,,,,,,,0x00000010">
        <object type="PU" os_index="6" cpuset="0x40" complete_cpuset="0x40" nodeset="0x80000000,,,,,,,0x00000010" complete_nodeset="0x80000000,,,,,,,0x00000010"/>
        <object type="PU" os_index="7" cpuset="0x80" complete_cpuset="0x80" nodeset="0x80000000,,,,,,,0x00000010" complete_nodeset="0x80000000,,,,,,,0x00000010"/>
      </object>
      <object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[90-a1]">
        <object type="Bridge" bridge_type="1-1" depth="1" bridge_pci="0000:[a0-a1]" pci_busid="0000:90:01.0" pci_type="0604 [8086:0000] [8086:0000] 00">
          <object type="PCIDev" pci_busid="0000:a0:00.0" pci_type="0302 [10de:2335] [10de:0000] a1"/>
          <object type="PCIDev" pci_busid="0000:a1:00.0" pci_type="0302 [10de:2335] [10de:0000] a1"/>
        </object>
      </object>
    </object>
    <object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[f0-f0]">
      <object type="PCIDev" pci_busid="0000:f0:00.0" pci_type="0302 [10de:2335] [10de:0000] a1"/>
    </object>
  </object>
</topology>
