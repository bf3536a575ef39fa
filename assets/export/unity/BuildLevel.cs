// Builds a scene from the level that Landwright exported into the folder above this one.
// It needs the package com.unity.cloud.gltfast. What it makes goes into Built, and building again
// replaces only that and the scene's "Landwright" object.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEditor.SceneManagement;
using UnityEngine;
using UnityEngine.Rendering;
using UnityEngine.SceneManagement;
using Object = UnityEngine.Object;

namespace Landwright.LEVEL_ID
{
    [Serializable] public class Placed { public string name; public Vector3 position; public Quaternion rotation; public Vector3 scale; }
    [Serializable] public class Prop : Placed { public string model; public bool solid; public bool shadows; }
    [Serializable] public class Lens : Placed { public float fov; public float orthoHeight; public float near; public float far; }
    [Serializable] public class Line { public string name; public Vector3[] points; }
    [Serializable] public class Layer { public string id; public float size; }
    [Serializable] public class Plant { public string model; public float[] trunk; }
    [Serializable] public class TileEntry { public string id; public float low; public float high; }
    [Serializable] public class Tile { public Ground[] terrains; public Prop[] pieces; }

    [Serializable]
    public class Lamp : Placed
    {
        public string type;
        public Color linearColour;
        public float intensity;
        public float range;
        public float[] cone;
        public bool shadows;
    }

    [Serializable]
    public class Ground
    {
        public Vector3 corner;
        public int quads;
        public float side;
        public bool solid;
        public string[] layers;
        public string[] covers;
        public float coverPerCell;
        public string[] trees;
    }

    [Serializable]
    public class Level
    {
        public string name;
        public Layer[] layers;
        public TileEntry[] tiles;
        public Plant[] plants;
        public Prop[] props;
        public Lamp[] lights;
        public Lens[] cameras;
        public Line[] paths;
        public Placed start;
    }

    public class BuildLevel
    {
        const string RootName = "Landwright";

        readonly string folder;
        readonly Level level;
        readonly Dictionary<string, TerrainLayer> layers = new Dictionary<string, TerrainLayer>();
        readonly Dictionary<string, GameObject> prefabs = new Dictionary<string, GameObject>();

        [MenuItem("Tools/Landwright/Build LEVEL_MENU")]
        public static void Build()
        {
            if (!EditorSceneManager.SaveCurrentModifiedScenesIfUserWantsTo())
                return;
            AssetDatabase.Refresh();
            string index = AssetDatabase.FindAssets("LEVEL_ID").Select(id => AssetDatabase.GUIDToAssetPath(id)).First(path => path.EndsWith(".json"));
            try
            {
                new BuildLevel(index).BuildScene();
            }
            finally
            {
                EditorUtility.ClearProgressBar();
            }
        }

        BuildLevel(string index)
        {
            folder = index.Substring(0, index.LastIndexOf("/Data/", StringComparison.Ordinal));
            level = JsonUtility.FromJson<Level>(File.ReadAllText(index));
        }

        void BuildScene()
        {
            if (!AssetDatabase.IsValidFolder(folder + "/Built"))
                AssetDatabase.CreateFolder(folder, "Built");
            string scenePath = folder + "/Built/Level.unity";
            Scene scene = File.Exists(scenePath)
                ? EditorSceneManager.OpenScene(scenePath)
                : EditorSceneManager.NewScene(NewSceneSetup.EmptyScene, NewSceneMode.Single);
            foreach (GameObject old in scene.GetRootGameObjects().Where(found => found.name == RootName))
                Object.DestroyImmediate(old);
            Transform root = new GameObject(RootName).transform;

            foreach (Layer layer in level.layers)
                layers[layer.id] = BuildLayer(layer);
            for (int index = 0; index < level.tiles.Length; index++)
            {
                EditorUtility.DisplayProgressBar("Landwright", "Building the ground", (float)index / level.tiles.Length);
                BuildTile(level.tiles[index], Child(root, level.tiles[index].id));
            }
            Transform props = Child(root, "Props");
            foreach (Prop prop in level.props)
                AddProp(prop, props);
            foreach (Lamp lamp in level.lights)
                AddLight(lamp, root);
            foreach (Lens lens in level.cameras)
                AddCamera(lens, root).enabled = false;
            foreach (Line path in level.paths)
                AddPath(path, root);
            Transform start = Place(new GameObject(), level.start, root).transform;
            if (Camera.main == null)
                AddStartCamera(start);

            AssetDatabase.SaveAssets();
            EditorSceneManager.SaveScene(scene, scenePath);
        }

        static Transform Child(Transform parent, string name)
        {
            Transform child = new GameObject(name).transform;
            child.SetParent(parent, false);
            return child;
        }

        static GameObject Place(GameObject thing, Placed placed, Transform parent)
        {
            thing.name = placed.name;
            thing.transform.SetParent(parent, false);
            thing.transform.localPosition = placed.position;
            thing.transform.localRotation = placed.rotation;
            thing.transform.localScale = placed.scale;
            return thing;
        }

        // An asset that is there already is used again, so that what refers to it still does.
        T Built<T>(string name, Func<T> create) where T : Object
        {
            string path = folder + "/Built/" + name;
            T asset = AssetDatabase.LoadAssetAtPath<T>(path);
            if (asset == null)
            {
                asset = create();
                AssetDatabase.CreateAsset(asset, path);
            }
            EditorUtility.SetDirty(asset);
            return asset;
        }

        Texture2D LoadTexture(string name, TextureImporterType type, bool isColour)
        {
            string path = folder + "/Textures/" + name + ".png";
            TextureImporter importer = (TextureImporter)AssetImporter.GetAtPath(path);
            if (importer.textureType != type || importer.sRGBTexture != isColour)
            {
                importer.textureType = type;
                importer.sRGBTexture = isColour;
                importer.SaveAndReimport();
            }
            return AssetDatabase.LoadAssetAtPath<Texture2D>(path);
        }

        TerrainLayer BuildLayer(Layer layer)
        {
            TerrainLayer built = Built(layer.id + ".terrainlayer", () => new TerrainLayer());
            built.diffuseTexture = LoadTexture(layer.id + "_colour", TextureImporterType.Default, true);
            built.normalMapTexture = LoadTexture(layer.id + "_normal", TextureImporterType.NormalMap, false);
            built.maskMapTexture = LoadTexture(layer.id + "_mask", TextureImporterType.Default, false);
            built.tileSize = new Vector2(layer.size, layer.size);
            return built;
        }

        // A model's levels of detail, from the finest.
        MeshFilter[] LoadLevels(string model)
        {
            string path = folder + "/Models/" + model + ".glb";
            GameObject imported = AssetDatabase.LoadAssetAtPath<GameObject>(path);
            if (imported == null)
                throw new InvalidOperationException(path + " is not imported. Add the package com.unity.cloud.gltfast, and build again.");
            return imported.GetComponentsInChildren<MeshFilter>().OrderBy(found => found.name, StringComparer.Ordinal).ToArray();
        }

        static MeshRenderer Show(GameObject thing, MeshFilter source)
        {
            thing.AddComponent<MeshFilter>().sharedMesh = source.sharedMesh;
            MeshRenderer renderer = thing.AddComponent<MeshRenderer>();
            renderer.sharedMaterials = source.GetComponent<MeshRenderer>().sharedMaterials;
            return renderer;
        }

        GameObject Prefab(string model, Action<GameObject, MeshFilter[]> fill)
        {
            if (!prefabs.ContainsKey(model))
            {
                GameObject thing = new GameObject(model);
                fill(thing, LoadLevels(model));
                prefabs[model] = PrefabUtility.SaveAsPrefabAsset(thing, folder + "/Built/" + model + ".prefab");
                Object.DestroyImmediate(thing);
            }
            return prefabs[model];
        }

        // A terrain turns only the trees that have a LODGroup.
        GameObject ModelPrefab(string model)
        {
            return Prefab(model, (thing, levels) =>
            {
                Plant plant = level.plants.FirstOrDefault(found => found.model == model);
                LOD[] lods = new LOD[levels.Length];
                for (int index = 0; index < levels.Length; index++)
                {
                    float smallest = index + 1 < levels.Length ? 0.4f / (1 << index) : plant != null ? 0.005f : 0f;
                    lods[index] = new LOD(smallest, new Renderer[] { Show(Child(thing.transform, "LOD" + index).gameObject, levels[index]) });
                }
                thing.AddComponent<LODGroup>().SetLODs(lods);
                if (plant != null && plant.trunk[0] > 0f)
                {
                    CapsuleCollider trunk = thing.AddComponent<CapsuleCollider>();
                    trunk.radius = plant.trunk[0];
                    trunk.height = 2f * plant.trunk[1];
                }
            });
        }

        GameObject CoverPrefab(string model)
        {
            return Prefab(model, (thing, levels) =>
            {
                MeshRenderer renderer = Show(thing, levels[0]);
                Material instanced = Built(model + ".mat", () => new Material(renderer.sharedMaterial));
                instanced.enableInstancing = true;
                renderer.sharedMaterial = instanced;
            });
        }

        void AddProp(Prop prop, Transform parent)
        {
            GameObject thing = Place((GameObject)PrefabUtility.InstantiatePrefab(ModelPrefab(prop.model)), prop, parent);
            if (prop.solid)
                thing.AddComponent<MeshCollider>().sharedMesh = thing.GetComponentsInChildren<MeshFilter>()[0].sharedMesh;
            foreach (Renderer renderer in thing.GetComponentsInChildren<Renderer>())
                renderer.shadowCastingMode = prop.shadows ? ShadowCastingMode.On : ShadowCastingMode.Off;
        }

        float[] ReadFloats(string name)
        {
            byte[] bytes = File.ReadAllBytes(folder + "/Data/" + name + ".bytes");
            float[] floats = new float[bytes.Length / sizeof(float)];
            Buffer.BlockCopy(bytes, 0, floats, 0, bytes.Length);
            return floats;
        }

        void BuildTile(TileEntry entry, Transform parent)
        {
            Tile tile = JsonUtility.FromJson<Tile>(File.ReadAllText(folder + "/Data/" + entry.id + ".json"));
            foreach (Ground ground in tile.terrains)
            {
                TerrainData data = Built(entry.id + ".asset", () => new TerrainData());
                SetHeights(data, ground, entry);
                SetPaint(data, ground, entry);
                SetTrees(data, ground, entry);
                GameObject thing = Terrain.CreateTerrainGameObject(data);
                thing.transform.SetParent(parent, false);
                thing.transform.localPosition = new Vector3(ground.corner.x, ground.corner.y + entry.low, ground.corner.z);
                thing.GetComponent<TerrainCollider>().enabled = ground.solid;
                Terrain terrain = thing.GetComponent<Terrain>();
                terrain.allowAutoConnect = true;
                terrain.drawInstanced = true;
                terrain.heightmapPixelError = 2f;
                terrain.detailObjectDistance = 50f;
            }
            foreach (Prop piece in tile.pieces)
                AddProp(piece, parent);
        }

        // The file has metres, row by row from the south.
        void SetHeights(TerrainData data, Ground ground, TileEntry entry)
        {
            int side = ground.quads + 1;
            float[] metres = ReadFloats(entry.id + "_heights");
            float[,] heights = new float[side, side];
            for (int index = 0; index < metres.Length; index++)
                heights[index / side, index % side] = (metres[index] - entry.low) / (entry.high - entry.low);
            data.heightmapResolution = side;
            data.size = new Vector3(ground.side, entry.high - entry.low, ground.side);
            data.SetHeights(0, 0, heights);
        }

        // For each cell the file has 1 if it is ground, the number of its cover from 1, and each layer's weight.
        void SetPaint(TerrainData data, Ground ground, TileEntry entry)
        {
            int side = ground.quads;
            int stride = 2 + ground.layers.Length;
            byte[] bytes = File.ReadAllBytes(folder + "/Data/" + entry.id + "_paint.bytes");
            bool[,] isGround = new bool[side, side];
            float[,,] weights = new float[side, side, ground.layers.Length];
            int[][,] covers = ground.covers.Select(_ => new int[side, side]).ToArray();
            System.Random dice = new System.Random(1);
            for (int cell = 0; cell < side * side; cell++)
            {
                int z = cell / side, x = cell % side, at = cell * stride;
                isGround[z, x] = bytes[at] != 0;
                if (bytes[at + 1] != 0)
                    covers[bytes[at + 1] - 1][z, x] = Math.Min((int)(ground.coverPerCell + dice.NextDouble()), 16);
                for (int layer = 0; layer < ground.layers.Length; layer++)
                    weights[z, x, layer] = bytes[at + 2 + layer] / 255f;
            }
            data.SetHoles(0, 0, isGround);
            data.terrainLayers = ground.layers.Select(id => layers[id]).ToArray();
            data.alphamapResolution = side;
            data.SetAlphamaps(0, 0, weights);
            data.SetDetailResolution(side, 16);
            data.SetDetailScatterMode(DetailScatterMode.InstanceCountMode);
            data.detailPrototypes = ground.covers.Select(CoverPrototype).ToArray();
            for (int layer = 0; layer < covers.Length; layer++)
                data.SetDetailLayer(0, 0, layer, covers[layer]);
        }

        DetailPrototype CoverPrototype(string model)
        {
            return new DetailPrototype
            {
                prototype = CoverPrefab(model),
                usePrototypeMesh = true,
                useInstancing = true,
                renderMode = DetailRenderMode.VertexLit,
                alignToGround = 1f,
                minWidth = 0.8f,
                maxWidth = 1.2f,
                minHeight = 0.8f,
                maxHeight = 1.2f,
            };
        }

        // For each tree the file has its prototype, its metres from the corner, its turn and its size.
        void SetTrees(TerrainData data, Ground ground, TileEntry entry)
        {
            float[] numbers = ground.trees.Length > 0 ? ReadFloats(entry.id + "_trees") : new float[0];
            List<TreeInstance> trees = new List<TreeInstance>();
            for (int at = 0; at < numbers.Length; at += 6)
            {
                float up = (numbers[at + 2] - entry.low) / (entry.high - entry.low);
                trees.Add(new TreeInstance
                {
                    prototypeIndex = (int)numbers[at],
                    position = new Vector3(numbers[at + 1] / ground.side, up, numbers[at + 3] / ground.side),
                    rotation = numbers[at + 4],
                    widthScale = numbers[at + 5],
                    heightScale = numbers[at + 5],
                    color = new Color32(255, 255, 255, 255),
                    lightmapColor = new Color32(255, 255, 255, 255),
                });
            }
            data.SetTreeInstances(new TreeInstance[0], false);
            data.treePrototypes = ground.trees.Select(model => new TreePrototype { prefab = ModelPrefab(model) }).ToArray();
            data.SetTreeInstances(trees.ToArray(), false);
        }

        static void AddLight(Lamp lamp, Transform parent)
        {
            Light light = Place(new GameObject(), lamp, parent).AddComponent<Light>();
            light.type = (LightType)Enum.Parse(typeof(LightType), lamp.type);
            light.color = lamp.linearColour.gamma;
            light.intensity = lamp.intensity;
            light.range = lamp.range;
            light.spotAngle = lamp.cone[1];
            light.innerSpotAngle = lamp.cone[0];
            light.shadows = lamp.shadows ? LightShadows.Soft : LightShadows.None;
        }

        static Camera AddCamera(Lens lens, Transform parent)
        {
            Camera camera = Place(new GameObject(), lens, parent).AddComponent<Camera>();
            camera.fieldOfView = lens.fov;
            camera.orthographic = lens.orthoHeight > 0f;
            if (camera.orthographic)
                camera.orthographicSize = lens.orthoHeight / 2f;
            camera.nearClipPlane = lens.near;
            camera.farClipPlane = lens.far;
            return camera;
        }

        // So that Play shows the level from eye height, until the scene has a camera of its own.
        static void AddStartCamera(Transform start)
        {
            Transform eye = Child(start, "Main Camera");
            eye.localPosition = new Vector3(0f, 1.7f, 0f);
            eye.gameObject.tag = "MainCamera";
            eye.gameObject.AddComponent<Camera>().farClipPlane = 10000f;
        }

        // A line that is not drawn, for your scripts to follow.
        static void AddPath(Line path, Transform parent)
        {
            LineRenderer line = Child(parent, path.name).gameObject.AddComponent<LineRenderer>();
            line.positionCount = path.points.Length;
            line.SetPositions(path.points);
            line.enabled = false;
        }
    }
}
